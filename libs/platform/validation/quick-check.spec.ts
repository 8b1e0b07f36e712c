import 'reflect-metadata';
import {
  Allow,
  IsDefined,
  IsInt,
  IsOptional,
  IsString,
  MaxLength,
  ValidateIf,
  validateSync,
} from 'class-validator';
import fc from 'fast-check';
import { isPlainlyValid } from './quick-check.js';

class Base {
  @IsString() @MaxLength(2) name;
  @Allow() anything;
}

class Simple extends Base {
  @IsDefined() given;
  @IsOptional() @ValidateIf((_, value) => value !== false) @IsInt() count;
}

class WithList extends Simple {
  @IsOptional() @IsString({ each: true }) list;
}

const value = fc.constantFrom('ab', 'ab', 'abc', 1, 1, 1.5, false, null, ['a'], [1]);
const names = ['name', 'anything', 'given', 'count', 'list', 'other'];
const input = fc.record(Object.fromEntries(names.map((name) => [name, value])), {
  requiredKeys: [],
});

function verdictsOn(Dto) {
  return fc.sample(input, { seed: 3, numRuns: 4000 }).map((fields) => {
    const dto = Object.assign(new Dto(), fields);
    const faults = validateSync(dto, { whitelist: true, forbidNonWhitelisted: true });
    return `${isPlainlyValid(Dto, dto) ? 'passed' : 'held'} ${faults.length > 0 ? 'bad' : 'good'}`;
  });
}

test('agrees with class-validator on simple rules', () => {
  expect(new Set(verdictsOn(Simple))).toEqual(new Set(['passed good', 'held bad']));
});

test('leaves any other rule to class-validator', () => {
  expect(new Set(verdictsOn(WithList))).toEqual(new Set(['passed good', 'held good', 'held bad']));
});
