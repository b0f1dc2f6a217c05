import type { TelemetryApp, TelemetryReport } from "@reprise/sdk";
import type { Operator } from "../api/operator.ts";

export type SeriesTotals = TelemetryReport["series"][number];

export async function listApps(operator: Operator): Promise<TelemetryApp[]> {
  return (await operator.get<{ apps: TelemetryApp[] }>("/v1/telemetry/apps")).apps;
}

export function getReport(operator: Operator, app: string, hours: number) {
  return operator.get<TelemetryReport>(`/v1/telemetry/apps/${app}?hours=${hours}`);
}
