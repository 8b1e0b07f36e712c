import { IsString, Validator } from 'class-validator';
import { assertStorable } from './storable.js';
import { validated } from './validated.js';

class NameDto {
  @IsString() name!: string;
}

test('of very many unknown fields the first is named, and the rest cost nothing', () => {
  const validate = jest.spyOn(Validator.prototype, 'validateSync');
  const unknown = Array.from({ length: 5000 }, (_, n) => [`field${n}`, n]);
  const input = { ...Object.fromEntries(unknown), name: 'Ann' };
  expect(() => validated(NameDto, input)).toThrow('field0 is not a known field');
  expect(validate.mock.results[0].value.length).toBeLessThan(100);
});

test('a refusal stays short whatever the name of the field', () => {
  const name = 'n'.repeat(100_000);
  expect(() => validated(NameDto, { [name]: 1 })).toThrow(/^n{100}… is not a known field$/);
  expect(() => assertStorable({ [name]: '\0' })).toThrow(/^n{100}… holds a NUL/);
});
