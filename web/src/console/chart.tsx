import {
  BarController,
  BarElement,
  CategoryScale,
  Chart,
  type ChartConfiguration,
  Legend,
  LinearScale,
  Tooltip,
} from "chart.js";
import { useEffect, useRef } from "preact/hooks";

/** They can be told apart on the dark background, and the last is for "the rest". */
export const COLOURS = [
  "#ffb443",
  "#7be3b0",
  "#8fb8ff",
  "#ff917c",
  "#d7a6ff",
  "#f5ecda",
  "#8a7d6d",
];

Chart.register(BarController, BarElement, CategoryScale, LinearScale, Legend, Tooltip);
Chart.defaults.color = "#b7aa96";
Chart.defaults.borderColor = "#40372f";
Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;

export interface Bars {
  label: string;
  data: number[];
}

interface Props {
  /** What it shows, for those who cannot see it. */
  description: string;
  labels: string[];
  bars: Bars[];
  stacked?: boolean;
}

export function BarChart(props: Props) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const drawn = JSON.stringify(props);
  useEffect(() => {
    const chart = canvas.current && new Chart(canvas.current, configuration(props));
    return () => chart?.destroy();
  }, [drawn]);

  return (
    <div class="chart">
      <canvas ref={canvas} role="img" aria-label={props.description} />
    </div>
  );
}

function configuration({ labels, bars, stacked }: Props): ChartConfiguration<"bar"> {
  const datasets = bars.map((bar, at) => ({
    ...bar,
    backgroundColor: COLOURS[at % COLOURS.length],
    maxBarThickness: 56,
  }));
  const x = { stacked, grid: { display: false }, ticks: { maxRotation: 0, autoSkipPadding: 20 } };
  const ticks = { precision: 0, maxTicksLimit: 6, format: { notation: "compact" as const } };
  return {
    type: "bar",
    data: { labels, datasets },
    options: {
      animation: false,
      maintainAspectRatio: false,
      interaction: { mode: "index", intersect: false },
      datasets: { bar: { categoryPercentage: 0.9, barPercentage: 0.95 } },
      scales: { x, y: { stacked, ticks } },
      plugins: {
        legend: { position: "bottom", align: "start", labels: { boxWidth: 12, boxHeight: 12 } },
        tooltip: {
          callbacks: {
            label: ({ dataset, parsed }) => `${dataset.label}: ${parsed.y?.toLocaleString()}`,
          },
        },
      },
    },
  };
}
