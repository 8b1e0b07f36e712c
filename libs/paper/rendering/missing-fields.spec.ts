import { fonts } from '../../../test/support/letter-text.js';
import { person } from '../../../test/support/paper.js';
import { MissingFields } from './missing-fields.js';
import { inspectBody } from './press/inspect.js';

const fields = {
  lines: [{ item: 'Pen' }, { item: 'Ink', amount: 0, taxes: [{ rate: 19 }], note: null }],
  who: { first: 'Ann' },
};

test.each([
  ['{% for l in lines %}{% if l.amuont > 0 or l.amount %}!{% endif %}{% endfor %}', 'lines.amuont'],
  ['{{ who.frist | default: who["first"] }} {{ lines[0].note }}', 'who.frist lines.note'],
  ['{{ lines | where: "taxd" | sum: "amount" }}', 'lines.taxd'],
  ['{% assign l = lines | sort: "item" | last %}{{ l.itme }}', 'lines.itme'],
  [
    '{% for l in lines %}{% for l in l.taxes %}{{ l.rat }}{% endfor %}{{ l.item }}{% endfor %}',
    'lines.taxes.rat',
  ],
  ['{% for l in liens %}{{ l.item }}{% endfor %}', 'liens'],
  [
    '{{ lines.size }} {{ lines.first.item.size }} {% for l in lines %}{{ forloop.index }}{% endfor %}',
    '',
  ],
  ['{% assign all = lines | group_by: "item" %}{% for one in all %}{{ one.name }}{% endfor %}', ''],
])('%s lacks "%s"', (body, names) => {
  const missing = new MissingFields(inspectBody(body, fonts).fields);
  missing.see([person(1), person(2, { fields })]);
  expect(missing.names.join(' ')).toBe(names);
});
