import ts from 'typescript';

/** Stands for a table that the source does not name where it is used. */
export const UNNAMED = 'a table named at run time';

export interface TableUse {
  verb: 'reads' | 'writes';
  table: string;
}

export interface Schema {
  tables: string[];
  /** The table of each entity class. */
  entities: Record<string, string>;
}

const HOLE = '\u2026';
const ENDS_FROM_LIST = /^(WHERE|GROUP|ORDER|LIMIT|SET|RETURNING|UNION|SELECT|FOR)$/;
const LOWER_CASE_SQL = /^\s*(select\b.*\bfrom|insert into|update \S+ set|delete from)\s/s;
const STATEMENT = /\b(SELECT\b|INSERT INTO\b|UPDATE \S+ SET\b|DELETE FROM\b)/;
const TAKES_ENTITY =
  /^(repository|getRepository|createQueryBuilder|from|into|insert|upsert|update|delete|save|remove)$/;
const ONLY_READS = /^(find|count|exists)/;

function nodesOf(node: ts.Node): ts.Node[] {
  const nodes = [node];
  ts.forEachChild(node, (child) => void nodes.push(...nodesOf(child)));
  return nodes;
}

const parse = (source: string) =>
  nodesOf(ts.createSourceFile('file.ts', source, ts.ScriptTarget.Latest, true));

/** Every string in the code, with HOLE for each interpolation. Keywords come out in upper case. */
const stringsIn = (nodes: ts.Node[]) =>
  nodes
    .flatMap((node) => {
      if (ts.isStringLiteralLike(node)) return [node.text];
      if (!ts.isTemplateExpression(node)) return [];
      return [node.head.text, ...node.templateSpans.map(({ literal }) => literal.text)].join(HOLE);
    })
    .map((text) => (LOWER_CASE_SQL.test(text) ? text.toUpperCase() : text));

/** The names that stand where SQL expects a table. They may also be CTEs, functions or HOLE. */
function targetsIn(sql: string): TableUse[] {
  // A string that ends at a keyword is about to have a name appended.
  const words = `${sql} ${HOLE}`
    .replace(/'[^']*'|"|\b(ONLY|LATERAL)\b|\bpublic"?\./gi, ' ')
    .match(/[\w\u2026]+|[(),]/g);
  const targets: TableUse[] = [];
  // For each open bracket, the verb that applies to a name after a comma.
  const lists: (TableUse['verb'] | undefined)[] = [undefined];
  for (const [at, word] of words.entries()) {
    const before = words[at - 1] ?? '';
    let verb: TableUse['verb'] | undefined;
    if (word === '(') lists.push(/^(FROM|JOIN)$/.test(before) ? 'reads' : undefined);
    if (word === ')' && lists.length > 1) lists.pop();
    if (ENDS_FROM_LIST.test(word)) lists[lists.length - 1] = undefined;

    if (word === ',' || word === '(') verb = lists.at(-1);
    else if (/^(INTO|COPY)$/.test(word)) verb = 'writes';
    else if (word === 'UPDATE' && !/^(FOR|KEY|DO)$/.test(before)) verb = 'writes';
    else if (/^(FROM|JOIN|USING|TABLE|TRUNCATE)$/.test(word)) {
      verb = word === 'TRUNCATE' || /^(DELETE|TRUNCATE)$/.test(before) ? 'writes' : 'reads';
      lists[lists.length - 1] = verb;
    }
    if (verb && words[at + 1]) targets.push({ verb, table: words[at + 1].toLowerCase() });
  }
  return targets;
}

function usesInSql(strings: string[], tables: string[]): TableUse[] {
  const targets = strings.flatMap(targetsIn);
  const interpolated = targets.filter(({ table }) => table.includes(HOLE));
  const uses = targets.filter(({ table }) => tables.includes(table));
  if (interpolated.some(({ verb }) => verb === 'writes')) {
    uses.push({ verb: 'writes', table: UNNAMED });
  }
  // An interpolated fragment is checked where it is written. A bare name has no FROM to show what it
  // is, so in a file that interpolates, any string that begins with a table's name counts as a read.
  if (interpolated.length > 0) {
    const firstWords = strings.map((text) => text.trim().split(/[\s,]/)[0]);
    for (const table of firstWords) if (tables.includes(table)) uses.push({ verb: 'reads', table });
  }
  return uses;
}

const methodOf = (node: ts.Node) =>
  ts.isCallExpression(node) && ts.isPropertyAccessExpression(node.expression)
    ? node.expression.name.text
    : '';

/** True for `manager.find…(Entity)` and `repository(Entity).find…()`. A kept repository can write. */
function isOnlyRead({ parent: call }: ts.Node): boolean {
  const method = methodOf(call);
  return ONLY_READS.test(/repository$/i.test(method) ? methodOf(call.parent.parent) : method);
}

/** Imports, types, decorators and `extends` use an entity's shape and not its table. */
const isShapeOnly = (node: ts.Identifier) =>
  ((node.parent as ts.NamedDeclaration).name === node &&
    !ts.isShorthandPropertyAssignment(node.parent)) ||
  ts.findAncestor(node, (above) =>
    [ts.isImportDeclaration, ts.isExportDeclaration, ts.isTypeNode, ts.isDecorator].some((is) =>
      is(above),
    ),
  );

function usesOfEntities(nodes: ts.Node[], { tables, entities }: Schema): TableUse[] {
  const imported = new Map(
    nodes
      .filter(ts.isImportSpecifier)
      .map(({ name, propertyName }) => [name.text, entities[(propertyName ?? name).text]]),
  );
  const tableOf = (node: ts.Node) => {
    if (ts.isIdentifier(node)) return !isShapeOnly(node) && imported.get(node.text);
    if (
      ts.isStringLiteralLike(node) &&
      (node.parent as ts.CallExpression).arguments?.[0] === node
    ) {
      const isTarget =
        TAKES_ENTITY.test(methodOf(node.parent)) ||
        /manager\.\w+$/.test((node.parent as ts.CallExpression).expression.getText());
      return isTarget && (tables.includes(node.text) ? node.text : entities[node.text]);
    }
    // Given only a row, TypeORM takes the table from the row's class.
    const isRowWrite =
      ts.isCallExpression(node) &&
      node.arguments.length === 1 &&
      /manager\.(save|remove)$/.test(node.expression.getText());
    return isRowWrite && UNNAMED;
  };
  return nodes.flatMap((node) => {
    const table = tableOf(node);
    return table ? { verb: isOnlyRead(node) ? 'reads' : 'writes', table } : [];
  });
}

/** What one source file does to tables, by SQL or through TypeORM, and whether it has any SQL. */
export function inspect(source: string, schema: Schema) {
  const nodes = parse(source);
  const strings = stringsIn(nodes);
  return {
    uses: [...usesInSql(strings, schema.tables), ...usesOfEntities(nodes, schema)],
    hasSql: strings.some((text) => STATEMENT.test(text)),
  };
}
