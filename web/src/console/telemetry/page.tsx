import type { TelemetryApp, TelemetryReport } from "@reprise/sdk";
import { useEffect, useState } from "preact/hooks";
import { Unloaded } from "../../site/components/notice.tsx";
import { useLoad } from "../../site/hooks/load.ts";
import { useTitle } from "../../site/hooks/title.ts";
import type { Operator } from "../api/operator.ts";
import { BarChart } from "../chart.tsx";
import { getReport, listApps } from "./api.ts";
import { formatSteps } from "./format.ts";
import { Latency } from "./latency.tsx";
import { Meter } from "./meter.tsx";
import { Notices } from "./notices.tsx";
import { Totals } from "./totals.tsx";

const PERIODS = { "24 hours": 24, "4 days": 96, "14 days": 336, "30 days": 720 };
const REFRESH_MS = 60_000;

export function TelemetryPage({ operator }: { operator: Operator }) {
  const apps = useLoad(() => listApps(operator), [operator]);
  useTitle("Telemetry");
  if (apps.state !== "loaded") return <Unloaded load={apps} />;
  const [first] = apps.value;
  if (first) return <Dashboard operator={operator} apps={apps.value} first={first.name} />;
  return (
    <section class="notice">
      <h1>No apps yet</h1>
      <p>
        <code>reprise telemetry add NAME</code> adds one, and prints the key that it uploads with.
      </p>
    </section>
  );
}

function Dashboard(props: { operator: Operator; apps: TelemetryApp[]; first: string }) {
  const [app, setApp] = useState(props.first);
  const [hours, setHours] = useState(PERIODS["4 days"]);
  const [refreshes, setRefreshes] = useState(0);
  const report = useLoad(() => getReport(props.operator, app, hours), [app, hours, refreshes]);
  useEffect(() => {
    const timer = setInterval(() => setRefreshes((count) => count + 1), REFRESH_MS);
    return () => clearInterval(timer);
  }, []);

  return (
    <div class="dashboard">
      <header class="page-head">
        <h1>Telemetry</h1>
        <div class="actions">
          <select aria-label="App" value={app} onChange={(e) => setApp(e.currentTarget.value)}>
            {props.apps.map(({ name }) => (
              <option key={name}>{name}</option>
            ))}
          </select>
          <select
            aria-label="Period"
            value={hours}
            onChange={(event) => setHours(Number(event.currentTarget.value))}
          >
            {Object.entries(PERIODS).map(([name, hours]) => (
              <option key={name} value={hours}>
                Last {name}
              </option>
            ))}
          </select>
        </div>
      </header>
      {report.state === "loaded" ? (
        <Panels key={report.value.app.name} report={report.value} />
      ) : (
        <Unloaded load={report} />
      )}
    </div>
  );
}

function Panels({ report }: { report: TelemetryReport }) {
  const queues = Object.entries(report.queues).map(([label, data]) => ({ label, data }));
  return (
    <>
      <Notices report={report} />
      <Totals report={report} />
      <div class="panels">
        <Meter report={report} />
        {Object.entries(report.latency).map(([kind, bins]) => (
          <Latency key={kind} kind={kind} bins={bins} />
        ))}
        {queues.length > 0 && (
          <section class="panel">
            <h2>Queues</h2>
            <p>The deepest that each got on any one device.</p>
            <BarChart description="Queue depths" labels={formatSteps(report.steps)} bars={queues} />
          </section>
        )}
      </div>
      <footer>
        Times are UTC. Counts that a device merged while offline appear at the start of their day.
      </footer>
    </>
  );
}
