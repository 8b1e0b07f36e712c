/** A lookup that found nothing, in the languages of Excel. People leave these in on purpose. */
const NOT_FOUND = /^#(N\/[ABD]|NV|N\/D!|SAKNAS!|I\/T|PUUTTUU!|Н\/Д|YOK|HIÁNYZIK|NENÍ_K_DISPOZICI)$/;
/** `#REF!`, `#¡VALOR!` and the like; LibreOffice's `Err:502`; a column too narrow for its number. */
const FAILED = /^(#[¡¿]?[\p{Lu}_./]{3,}0?[!?]|#GETTING_DATA|Err:\d{3}|#{4,})$/u;
const PLACEHOLDER =
  /^(NULL|null|\((null|blank)\)|\\N|[Nn]\/[Aa]|NaN|nan|NaT|<NA>|None|undefined|[-–—]+)$/;

export const isFailedFormula = (cell: string) => FAILED.test(cell.trim());

/**
 * A cell's text, or '' for an error or a placeholder such as `N/A`. It undoes the two ways in which
 * a CSV keeps text from a spreadsheet: `="05055"` and `'=1+1`.
 */
export function cellValue(cell = ''): string {
  let text = cell.trim();
  if (text.startsWith('="') && text.endsWith('"')) text = text.slice(2, -1);
  else if (/^'[=+\-@]/.test(text)) text = text.slice(1);
  return PLACEHOLDER.test(text) || NOT_FOUND.test(text) || FAILED.test(text) ? '' : text;
}
