import type { Paper } from '../letter.js';

export const INCH = 72;
export const MM = 72 / 25.4;

/** In points, from the top left corner of the page. */
export interface Area {
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface Geometry {
  width: number;
  height: number;
  margin: { left: number; right: number; top: number; bottom: number };
  /** Where the body starts on the first page. */
  bodyTop: number;
  /** The parts of the envelope's windows that text may fill. */
  recipient: Area;
  sender: Area;
  /** The code with its quiet zone: beside the window, where it moves no text. */
  qr: Area;
  foldMarks: number[];
}

const area = (unit: number, x: number, y: number, width: number, height: number): Area => ({
  x: x * unit,
  y: y * unit,
  width: width * unit,
  height: height * unit,
});

export const GEOMETRY: Record<Paper, Geometry> = {
  // A #10 double-window envelope.
  'us-letter': {
    width: 8.5 * INCH,
    height: 11 * INCH,
    margin: { left: 0.695 * INCH, right: 0.9 * INCH, top: INCH, bottom: INCH },
    bodyTop: 3.1 * INCH,
    recipient: area(INCH, 0.695, 1.75, 3.86, 0.92),
    sender: area(INCH, 0.695, 0.55, 3.11, 0.8),
    qr: area(INCH, 6.5, 1.63, 1.2, 1.2),
    foldMarks: [],
  },
  // DIN 5008, form B.
  a4: {
    width: 210 * MM,
    height: 297 * MM,
    margin: { left: 25 * MM, right: 20 * MM, top: 25 * MM, bottom: 30 * MM },
    bodyTop: 98.5 * MM,
    recipient: area(MM, 25, 63.3, 77, 25.6),
    sender: area(MM, 25, 51, 77, 9.5),
    qr: area(MM, 162.5, 58, 30, 30),
    foldMarks: [105 * MM, 148.5 * MM, 210 * MM],
  },
};

export const BODY_SIZE = 10.5;

export const bodyWidth = ({ width, margin }: Geometry) => width - margin.left - margin.right;
