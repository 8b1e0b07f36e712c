import { createWriteStream } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { finished } from 'node:stream/promises';
import PDFDocument from 'pdfkit';
import QRCode from 'qrcode';

const FONT = createRequire(import.meta.url).resolve(
  '@expo-google-fonts/noto-sans/400Regular/NotoSans_400Regular.ttf',
);
const PER_FILE = 500;

/** As vector runs, and with a fixed mask like Sendonce's: scoring all eight would slow the baseline. */
function drawQr(doc, url) {
  const { size, data } = QRCode.create(url, { maskPattern: 2 }).modules;
  doc
    .save()
    .translate(480, 660)
    .scale(72 / size);
  for (let y = 0; y < size; y++) {
    for (let x = 0; x < size; x++) {
      const start = x;
      while (x < size && data[y * size + x]) x++;
      if (x > start) doc.rect(start, y, x - start, 1);
    }
  }
  doc.fill('black').restore();
}

async function print({ letters, folder }) {
  let pages = 0;
  for (let first = 0; first < letters.length; first += PER_FILE) {
    const doc = new PDFDocument({ size: 'LETTER', autoFirstPage: false, font: FONT });
    const file = doc.pipe(createWriteStream(join(folder, `${first}.pdf`)));
    doc.on('pageAdded', () => pages++);
    for (const { sender, address, body, url } of letters.slice(first, first + PER_FILE)) {
      doc.addPage().fontSize(9).text(sender, 50, 40).fontSize(10).text(address, 50, 126);
      doc.fontSize(11).text(body, 50, 216, { width: 512 });
      drawQr(doc, url);
    }
    doc.end();
    await finished(file);
  }
  return { pages };
}

process.on('message', async (job) => process.send(await print(job)));
process.send({});
