export interface Manifest {
  name: string;
  version: string;
  title: string;
  description: string;
  has_view: boolean;
  tick_rate?: number;
  input_bits: number;
  stats: string[];
  rules: { name: string; value: bigint }[];
  limits: { max_frames: number };
}
