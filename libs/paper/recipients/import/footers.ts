import { isBlank } from '#paper/tables';

const TOTAL =
  '(grand |sub-?|sous-)?totals?|total général|totale|totaal|sum|summe|zwischensumme|gesamt(summe|betrag|ergebnis)?|ergebnis|anzahl|count|average';
const COUNTED = '(rows?|records?|contacts?|recipients?|entries|results?)';
/** The whole of its cell, so that Total Wine & More and Count Basie are not labels. */
const LABEL = new RegExp(
  `^\\W*((${TOTAL})( (${COUNTED}|due|amount|balance))?([^\\p{L}]|${COUNTED})*|\\d+ ${COUNTED}( \\p{L}+)?\\W*)$`,
  'iu',
);
/** How the remarks that programs put under a report begin. Each stands alone in its row. */
const REMARK =
  /^\W*((exported|generated|printed|created)( (on|by|at|from|with)\b|:| \d)|copyright( ©| \(c\)| \d)|confidential( information\b| [-–]|\W*$)|(source|notes?):|end of (report|list|file|data|export)|page \d+( of \d+)?\W*$)|^(©|#\s)/i;

/**
 * Whether a row that cannot be mailed is a total or a remark, and so no fault. `isAddress` tells
 * the columns of the address. When in doubt it is not, since a rejected row is at least reported.
 */
export function isFooter(cells: string[], isAddress: (column: number) => boolean): boolean {
  const first = cells.findIndex((cell) => !isBlank(cell));
  const text = cells[first]?.trim().slice(0, 200) ?? '';
  const others = cells.filter(
    (cell, column) => column > first && !isBlank(cell) && isAddress(column),
  );
  // A count or a sum may stand in the cell beside the label, whatever that column is for.
  const besideIsFigure =
    others[0] === cells[first + 1] && !/\p{L}{4}|\d \p{L}{2}/u.test(others[0] ?? '');
  const isBare = others.length === 0 || (others.length === 1 && besideIsFigure);
  return isBare && (LABEL.test(text) || REMARK.test(text));
}
