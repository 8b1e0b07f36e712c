import { strToU8, zipSync } from 'fflate';

/** Has a ZIP code to repair, a row to reject, and two people whom the do-not-mail list will stop. */
export const CSV = `Name,Address,City,State,ZIP,Renews,Amount,Member,Code
Zoë Adams,1 Main St,Norwich,VT,5055,2027-03-05,1200.50,TRUE,007
Bob Brown,2 Main St,Norwich,VT,05055,"March 6, 2027",80,FALSE,1e3
Cy Clark,3 Main St,Norwich,VT,05055,3/7/2027,-4.5,,
No Street,,Norwich,VT,05055,2027-03-08,1,TRUE,=1+1
Di Davis,4 Main Street Apt 2,Norwich,VT,05055,2027-03-09,5,TRUE,
Ed Evans,5 Main St,Norwich,VT,05055,2027-03-10,6,FALSE,
`;

const textCells = (line) =>
  line
    .split(',')
    .map((value) => `<c t="inlineStr"><is><t>${value}</t></is></c>`)
    .join('');

const [CURRENCY, LONG_DATE, PERCENT, SHORT_DATE] = [1, 2, 3, 4];
const number = (value, style = 0) => `<c s="${style}"><v>${value}</v></c>`;
const boolean = (value) => `<c t="b"><v>${Number(value)}</v></c>`;

const ROWS = [
  [textCells('Name,Address,City,State,ZIP,Renews,Amount,Member,Balance,Discount')],
  [
    textCells('Flo Fox,6 Main St,Norwich,VT'),
    ...[number(5055), number(46451, LONG_DATE), number(1250.5), boolean(true)],
    ...[number(1250.5, CURRENCY), number(0.15, PERCENT)],
  ],
  [
    textCells('Gus Gray,7 Main St,Norwich,VT'),
    ...[number(5055), number(46452, SHORT_DATE), number(20), boolean(false)],
    ...[number(0, CURRENCY), number(0.05, PERCENT)],
  ],
];

const PARTS = {
  'xl/workbook.xml': '<workbook><sheet name="Members" r:id="sheet"/></workbook>',
  'xl/_rels/workbook.xml.rels': `<Relationships>
    <Relationship Id="sheet" Type="x/worksheet" Target="sheet.xml"/>
    <Relationship Id="styles" Type="x/styles" Target="styles.xml"/>
  </Relationships>`,
  'xl/styles.xml': `<styleSheet>
    <numFmts>
      <numFmt numFmtId="164" formatCode="&quot;$&quot;#,##0.00"/>
      <numFmt numFmtId="165" formatCode="mmmm d, yyyy"/>
    </numFmts>
    <cellXfs>${[0, 164, 165, 9, 14].map((id) => `<xf numFmtId="${id}"/>`).join('')}</cellXfs>
  </styleSheet>`,
  'xl/sheet.xml': `<worksheet><sheetData>
    ${ROWS.map((cells) => `<row>${cells.join('')}</row>`).join('')}
  </sheetData></worksheet>`,
};

/** Its dates, amounts and TRUE or FALSE are typed cells, as a spreadsheet saves them. */
export const XLSX = zipSync(
  Object.fromEntries(Object.entries(PARTS).map(([name, xml]) => [name, strToU8(xml)])),
);
