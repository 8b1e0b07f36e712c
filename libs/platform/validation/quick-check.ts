import { getMetadataStorage, ValidationTypes } from 'class-validator';

type Fields = Record<string, unknown>;
type Test = (dto: Fields, value: unknown) => unknown;
type Rule = ReturnType<typeof rulesOf>[number];

const storage = getMetadataStorage();
const rulesOf = (Dto: new () => object) =>
  storage.getTargetValidationMetadatas(Dto, '', false, false);

function testsOf({ type, each, constraintCls, constraints, propertyName }: Rule): Test[] {
  if (type === ValidationTypes.WHITELIST || type === ValidationTypes.CONDITIONAL_VALIDATION)
    return [];
  const isSimple =
    type === ValidationTypes.CUSTOM_VALIDATION || type === ValidationTypes.IS_DEFINED;
  if (!isSimple || each) return [() => false];
  return storage.getTargetValidatorConstraints(constraintCls).map(
    ({ instance }) =>
      (object, value) =>
        instance.validate(value, {
          object,
          value,
          constraints,
          property: propertyName,
          targetName: '',
        }),
  );
}

function compile(Dto: new () => object): (dto: Fields) => boolean {
  const rules = rulesOf(Dto);
  const names = new Set(rules.map(({ propertyName }) => propertyName));
  const fields = [...names]
    .map((name) => {
      const own = rules.filter(({ propertyName }) => propertyName === name);
      const conditions = own
        .filter(({ type }) => type === ValidationTypes.CONDITIONAL_VALIDATION)
        .map(({ constraints }) => constraints[0] as Test);
      return { name, conditions, tests: own.flatMap(testsOf) };
    })
    .filter(({ tests }) => tests.length > 0);
  return (dto) =>
    Object.keys(dto).every((name) => names.has(name)) &&
    fields.every(({ name, conditions, tests }) => {
      const value = dto[name];
      const applies = conditions.every((condition) => condition(dto, value));
      return !applies || tests.every((test) => test(dto, value) === true);
    });
}

const checks = new Map<object, ReturnType<typeof compile>>();

/**
 * Runs a DTO's own rules, sorted out once. `validateSync` sorts them out on every call, which takes
 * ten times as long, about 4% of a send. False means only that `validateSync` must look.
 */
export function isPlainlyValid<T extends object>(Dto: new () => T, dto: T): boolean {
  let check = checks.get(Dto);
  if (!check) checks.set(Dto, (check = compile(Dto)));
  return check(dto as Fields);
}
