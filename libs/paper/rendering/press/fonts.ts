import { readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { openSync, type Font } from 'fontkit';
import { Unprintable } from './job.js';

const BUILT_IN = [
  'noto-sans/400Regular/NotoSans_400Regular',
  'noto-sans/700Bold/NotoSans_700Bold',
  'noto-sans/400Regular_Italic/NotoSans_400Regular_Italic',
  'noto-sans/700Bold_Italic/NotoSans_700Bold_Italic',
  'noto-sans-arabic/400Regular/NotoSansArabic_400Regular',
  'noto-sans-arabic/700Bold/NotoSansArabic_700Bold',
  'noto-sans-hebrew/400Regular/NotoSansHebrew_400Regular',
  'noto-sans-hebrew/700Bold/NotoSansHebrew_700Bold',
];

const PLAIN = /^[ -~\n]*$/;
/** A character with its marks, which one font must draw together. */
const CLUSTER = /\P{M}\p{M}*|\p{M}+/gu;
const INKLESS = /[\n\p{Default_Ignorable_Code_Point}]/gu;
const NEVER_PRINTS = /[\p{Cc}\uFFFD]/u;
/** Past Cyrillic, a letter's width can depend on its neighbours. */
const SHAPED = /[^\0-\u052F\u1E00-\u2064]/;

interface Family {
  regular: Font;
  bold: Font;
}

const fontsIn = (folder: string) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => /\.(ttf|otf|ttc)$/i.test(name))
    .sort()
    .map((name) => join(folder, name));

const codePoints = (text: string) => Array.from(text, (char) => char.codePointAt(0) ?? 0);

/** The faces that letters are set in, in the order in which a character looks for one. */
export class Fonts {
  readonly files: string[];
  private readonly families = new Map<string, Family>();
  private readonly advances = {
    regular: new Map<string, number>(),
    bold: new Map<string, number>(),
  };

  constructor(folder?: string) {
    const packages = createRequire(import.meta.url);
    this.files = BUILT_IN.map((name) => packages.resolve(`@expo-google-fonts/${name}.ttf`));
    if (folder) this.files.push(...fontsIn(folder));
    for (const file of this.files) {
      const opened = openSync(file);
      for (const face of 'fonts' in opened ? opened.fonts : [opened]) this.add(face);
    }
  }

  get names(): string[] {
    return [...this.families.keys()];
  }

  /** Typst would draw a box and say nothing. */
  assertPrintable(text: string, where: string): void {
    if (PLAIN.test(text)) return;
    for (const [cluster] of text.replace(INKLESS, '').matchAll(CLUSTER)) {
      if (!NEVER_PRINTS.test(cluster) && this.familyFor(cluster)) continue;
      const codes = codePoints(cluster).map((code) => code.toString(16).toUpperCase());
      const named = codes.map((code) => `U+${code.padStart(4, '0')}`).join(' ');
      const shown = /\p{Cc}/u.test(cluster) ? named : `"${cluster}" (${named})`;
      throw new Unprintable(`No font can print ${shown} in ${where}`);
    }
  }

  /** The width of text at size 1, without kerning. */
  widthOf(text: string, weight: keyof Family = 'regular'): number {
    let width = 0;
    if (!SHAPED.test(text)) {
      for (const char of text) width += this.advanceOf(char, weight);
      return width;
    }
    let run = '';
    let face: Font | undefined;
    for (const [cluster] of text.replace(INKLESS, '').matchAll(CLUSTER)) {
      const next = this.familyFor(cluster)?.[weight];
      if (next !== face) [width, run, face] = [width + shapedWidth(face, run), '', next];
      run += cluster;
    }
    return width + shapedWidth(face, run);
  }

  private advanceOf(char: string, weight: keyof Family): number {
    let advance = this.advances[weight].get(char);
    if (advance === undefined) {
      const face = this.familyFor(char)?.[weight];
      const units = face?.glyphForCodePoint(char.codePointAt(0) ?? 0).advanceWidth ?? 0;
      this.advances[weight].set(char, (advance = units / (face?.unitsPerEm ?? 1)));
    }
    return advance;
  }

  private familyFor(cluster: string): Family | undefined {
    const codes = codePoints(cluster);
    for (const family of this.families.values()) {
      if (codes.every((code) => family.regular.hasGlyphForCodePoint(code))) return family;
    }
    return undefined;
  }

  private add(face: Font): void {
    const name = face.familyName ?? '';
    const family = this.families.get(name) ?? { regular: face, bold: face };
    if (face.subfamilyName === 'Regular') family.regular = face;
    if (face.subfamilyName === 'Bold') family.bold = face;
    this.families.set(name, family);
  }
}

const shapedWidth = (face: Font | undefined, text: string) =>
  face ? face.layout(text).advanceWidth / face.unitsPerEm : 0;
