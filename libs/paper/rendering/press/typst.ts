import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { NodeCompiler, type NodeTypstDocument } from '@myriaddreamin/typst-ts-node-compiler';

const FOLDER = fileURLToPath(new URL('typst/', import.meta.url));

/** Runs the fixed programs in `typst/`. All that a user wrote reaches them as data files. */
export class Typst {
  private readonly compiler: NodeCompiler;

  constructor(fontFiles: string[]) {
    const fontBlobs = fontFiles.map((file) => readFileSync(file));
    this.compiler = NodeCompiler.create({ workspace: FOLDER, fontArgs: [{ fontBlobs }] });
  }

  compile(program: string, files: Record<string, Buffer>, inputs: Record<string, string> = {}) {
    for (const [name, bytes] of Object.entries(files))
      this.compiler.mapShadow(FOLDER + name, bytes);
    const compiled = this.compiler.compile({ mainFilePath: FOLDER + program, inputs });
    const document = compiled.result;
    if (document) return document;
    const [first] = (compiled.takeError()?.shortDiagnostics ?? []) as { message: string }[];
    throw new Error(first?.message ?? 'Typst gave no document');
  }

  /** The value that the program left under the label `answer`. */
  answerOf(document: NodeTypstDocument): unknown {
    const [answer] = this.compiler.query(document, {
      selector: '<answer>',
      field: 'value',
    }) as unknown[];
    return answer;
  }

  pdfOf(document: NodeTypstDocument): Buffer {
    return this.compiler.pdf(document, { pdfTags: false });
  }

  /** Typst keeps all that it has worked out until it is told not to. */
  forget(): void {
    this.compiler.resetShadow();
    this.compiler.evictCache(0);
  }
}
