// The colour scale: from dark purple through teal to yellow, ever lighter.
const STOPS = [
  [68, 1, 84],
  [59, 82, 139],
  [33, 145, 140],
  [94, 201, 98],
  [253, 231, 37],
];
const CHANNELS = 4;
const OPAQUE = 255;

function colourAt(position) {
  const scaled = position * (STOPS.length - 1);
  const stop = Math.min(Math.floor(scaled), STOPS.length - 2);
  return STOPS[stop].map((from, i) => from + (STOPS[stop + 1][i] - from) * (scaled - stop));
}

/** Paints positions on the scale, from 0 to 1, row by row. A NaN stays transparent. */
export function paint(canvas, positions, width) {
  const image = new ImageData(width, positions.length / width);
  positions.forEach((position, i) => {
    if (!Number.isNaN(position)) {
      image.data.set([...colourAt(position), OPAQUE], i * CHANNELS);
    }
  });
  canvas.width = image.width;
  canvas.height = image.height;
  canvas.getContext("2d").putImageData(image, 0, 0);
}
