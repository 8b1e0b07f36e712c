import { AssignTag, ForTag, toValueSync, TypeGuards, Value, type Template } from 'liquidjs';

/** The filters whose first argument names a part of each item. */
const BY_PART = /^(where|reject|has|find|find_index|group_by|sort|sort_natural|sum|uniq|map)$/;
/** The filters that give some of their input's items. */
const SAME_ITEMS =
  /^((where|reject|find)(_exp)?|sort|sort_natural|uniq|reverse|compact|slice|first|last)$/;

/**
 * The parts of fields that a body reads, by paths that leave out the places in lists. In a loop
 * over `lines`, `line.amount` is `lines.amount`.
 */
export function partsRead(templates: Template[], fields: string[]): string[] {
  const read = new Set<string>();
  /** The path that each variable stands for, if it is known. */
  const paths = new Map<string, string | undefined>(fields.map((name) => [name, name]));

  function readPart(path: string | undefined, key: unknown): string | undefined {
    if (TypeGuards.isNumberToken(key)) return path;
    if (!path || !(TypeGuards.isWordToken(key) || TypeGuards.isQuotedToken(key))) return undefined;
    if (key.content === 'first' || key.content === 'last') return path;
    if (key.content === 'size') return undefined;
    read.add(`${path}.${key.content}`);
    return `${path}.${key.content}`;
  }

  function follow(given: unknown): string | undefined {
    if (TypeGuards.isPropertyAccessToken(given) && !given.variable) {
      const [name, ...keys] = given.props;
      return keys.reduce(readPart, paths.get(name?.getText() ?? ''));
    }
    if (!(given instanceof Value)) return undefined;
    const operands = given.initial.postfix.map(follow);
    let path = operands.length === 1 ? operands[0] : undefined;
    for (const { name, args } of given.filters) {
      args.forEach(follow);
      const isNamed = BY_PART.test(name) && TypeGuards.isQuotedToken(args[0]);
      const part = isNamed ? readPart(path, args[0]) : undefined;
      if (!SAME_ITEMS.test(name)) path = name === 'map' ? part : undefined;
    }
    return path;
  }

  function visit(template: Template): void {
    const [path] = Array.from(template.arguments?.() ?? [], follow);
    for (const { content } of template.localScope?.() ?? []) {
      paths.set(content, template instanceof AssignTag ? path : undefined);
    }
    const item = template instanceof ForTag ? template.variable : undefined;
    const outer = item && paths.get(item);
    if (item) paths.set(item, path);
    if (template.children) toValueSync(template.children(false, true)).forEach(visit);
    if (item) paths.set(item, outer);
  }

  templates.forEach(visit);
  return [...read];
}
