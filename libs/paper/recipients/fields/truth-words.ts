export interface Truth {
  value: boolean;
  /**
   * A `constant` is a spreadsheet's TRUE or FALSE. A `word` such as "No" or "Da" could be a name,
   * and a `letter` an initial or a size, so those depend on the rest of their column.
   */
  kind: 'constant' | 'word' | 'letter';
}

const FORMS: [Truth['kind'], yes: string, no: string][] = [
  [
    'constant',
    'true .t. wahr vrai verdadero verdadeiro vero waar sant sand sann tosi prawda pravda igaz adevărat doğru dogru истина істина αληθές αληθες ☑ ☒ ✓ ✔ ✅',
    'false .f. falsch faux falso onwaar falskt falsk usann epätosi fałsz nepravda hamis fals yanlış yanliş ложь хибність ψευδές ψευδες ☐ ✗ ✘ ❌',
  ],
  [
    'word',
    'yes on checked ja oui sí si sì sim tak ano áno igen da kyllä evet да так ναι はい 是 예 نعم כן',
    'no off unchecked nein non não nao nee nej nei nie ne nem nu ei hayır hayir нет ні не όχι οχι いいえ 否 아니요 아니오 لا לא',
  ],
  ['letter', 'y t j o s x', 'n f'],
];

const TRUTHS = new Map(
  FORMS.flatMap(([kind, ...lists]) =>
    lists.flatMap((words, index) =>
      words.split(' ').map((word): [string, Truth] => [word, { kind, value: index === 0 }]),
    ),
  ),
);
const MAX_LENGTH = 12;

export const readTruth = (text: string): Truth | undefined =>
  text.length > MAX_LENGTH ? undefined : TRUTHS.get(text.toLowerCase().replace('\ufe0f', ''));
