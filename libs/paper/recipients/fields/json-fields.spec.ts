import { readJsonFields } from './json-fields.js';

test('a long name is refused only if it stands above many values', () => {
  const name = 'How likely are you to recommend us? '.repeat(100);
  expect(readJsonFields({ survey: { [name]: ['no', 'yes'] } })).toBeInstanceOf(Map);
  expect(readJsonFields({ survey: { [name]: Array(9000).fill('no') } })).toEqual({
    field: 'fields.survey',
    message: 'fields.survey has too many values under long names: shorten the names',
  });
});

test('a statement of 1,500 lines under ordinary names is taken', () => {
  const line = { date: '2027-03-05', description: 'Card payment', amount: 2.5 };
  const statement = { currentAccount: { clearedTransactions: Array(1500).fill(line) } };
  expect(readJsonFields({ statement })).toBeInstanceOf(Map);
});
