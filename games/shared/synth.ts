const VOLUME = 0.35;
const SILENT = 0.001;

/** A tone or a band of noise that slides from one pitch to another as it dies away. */
export interface Note {
  voice: "sine" | "square" | "sawtooth" | "triangle" | "noise";
  hertz: [from: number, to: number];
  seconds: number;
  gain: number;
  delay?: number;
}

export class Synth {
  readonly context = new AudioContext();
  readonly #output = new GainNode(this.context, { gain: VOLUME });
  readonly #engine = new GainNode(this.context, { gain: 0 });
  readonly #noise = whiteNoise(this.context);

  constructor() {
    const { context } = this;
    this.#output.connect(new DynamicsCompressorNode(context)).connect(context.destination);
    const rumble = this.#hiss();
    rumble.pitched.frequency.value = 260;
    rumble.pitched.connect(this.#engine).connect(this.#output);
    rumble.source.start();
  }

  setMuted(muted: boolean): void {
    this.#output.gain.value = muted ? 0 : VOLUME;
  }

  setEngine(running: boolean): void {
    this.#engine.gain.setTargetAtTime(running ? 0.7 : 0, this.context.currentTime, 0.04);
  }

  /** Pan runs from -1, on the left, to 1. */
  play({ voice, hertz: [from, to], seconds, gain, delay = 0 }: Note, pan: number): void {
    const { context } = this;
    const start = context.currentTime + delay;
    const end = start + seconds;
    const { source, pitched } = voice === "noise" ? this.#hiss() : this.#tone(voice);
    pitched.frequency.setValueAtTime(from, start).exponentialRampToValueAtTime(to, end);
    const envelope = new GainNode(context);
    envelope.gain.setValueAtTime(gain, start).exponentialRampToValueAtTime(SILENT, end);
    pitched.connect(envelope).connect(new StereoPannerNode(context, { pan })).connect(this.#output);
    source.start(start);
    source.stop(end);
  }

  #hiss() {
    const source = new AudioBufferSourceNode(this.context, { buffer: this.#noise, loop: true });
    const filter = new BiquadFilterNode(this.context, { type: "lowpass" });
    source.connect(filter);
    return { source, pitched: filter };
  }

  #tone(type: OscillatorType) {
    const source = new OscillatorNode(this.context, { type });
    return { source, pitched: source };
  }
}

function whiteNoise({ sampleRate }: AudioContext): AudioBuffer {
  const buffer = new AudioBuffer({ length: sampleRate, sampleRate });
  const samples = Float32Array.from({ length: sampleRate }, () => Math.random() * 2 - 1);
  buffer.copyToChannel(samples, 0);
  return buffer;
}
