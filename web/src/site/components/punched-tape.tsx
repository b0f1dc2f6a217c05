const COLUMNS = 28;
const PITCH = 12;
/** The row of each of a hex digit's bits. The gap is where the sprocket holes run. */
const ROWS = [1, 2, 4, 5];

/** A game's emblem: its version hash, punched into paper tape. */
export function PunchedTape({ hash }: { hash: string }) {
  const digits = [...hash.slice(0, COLUMNS)].map((digit) => Number.parseInt(digit, 16));
  return (
    <svg class="punched-tape" viewBox={`0 0 ${COLUMNS * PITCH} ${6 * PITCH}`} aria-hidden="true">
      {digits.map((digit, column) => (
        <g key={column} transform={`translate(${(column + 0.5) * PITCH})`}>
          <circle cy={3 * PITCH} r={1.6} />
          {ROWS.map((row, bit) =>
            digit & (1 << bit) ? <circle key={row} cy={row * PITCH} r={4} /> : null,
          )}
        </g>
      ))}
    </svg>
  );
}
