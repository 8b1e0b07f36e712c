export const PARAGRAPHS = [
  'Thank you for your order. It left our warehouse this morning and should reach you within three working days, depending on the carrier in your area.',
  'If anything is missing or damaged, reply within thirty days and we will replace it or refund you in full. You do not need to send anything back first.',
  'As a returning customer you can take twenty percent off your next order. The offer runs until the end of next month and covers everything in the catalog.',
];

const rows = Array.from(
  { length: 8 },
  (_, n) =>
    `<tr><td style="padding:4px">Catalog item ${n + 1}</td><td align="right">$${12 + n}.50</td></tr>`,
);
const html = `<html><body style="font-family:sans-serif"><h1>Your order has shipped</h1>${PARAGRAPHS.map((text) => `<p>${text}</p>`).join('\n')}<table>${rows.join('\n')}</table><p><a href="https://shop.example.com/orders/1234">Track it</a></p></body></html>`;

/** 2 kB as JSON. It has both parts, so that neither side has to derive the text. */
export const emailTo = (to) => ({
  from: 'orders@example.com',
  to,
  subject: 'Your order has shipped',
  html,
  text: PARAGRAPHS.join('\n\n'),
});

const PLACES = [
  ['Norwich', 'VT', '05055'],
  ['Louisville', 'KY', '40219'],
  ['Grass Valley', 'CA', '95945'],
];

export const RETURN_ADDRESS = {
  name: 'Example Supply',
  addressLine1: '9 Mill Road',
  city: 'Norwich',
  state: 'VT',
  postalCode: '05055',
};

export const letterTo = (name) =>
  `Dear ${name},\n\n${PARAGRAPHS.join('\n\n')}\n\nYours sincerely,\nExample Supply`;

export const residents = (count) =>
  Array.from({ length: count }, (_, n) => {
    const [city, state, postalCode] = PLACES[n % PLACES.length];
    return {
      name: `Resident ${n + 1}`,
      addressLine1: `${n + 1} Orchard Street`,
      city,
      state,
      postalCode,
    };
  });

export const csvOf = (people) =>
  ['Name,Address,City,State,ZIP', ...people.map((person) => Object.values(person).join())].join(
    '\n',
  );
