// Plays one of a trial's clips at a time, as ITU-R BS.1534-3 asks: a 5 ms raised-cosine fade out,
// then one in, never a cross-fade. It knows nothing of the page, and keeps time by the audio clock.
//
// A position is a share of a clip's own length, so clips of unequal length share one timeline,
// nothing is cut, and the timeline shows no clip's length.

const FADE_S = 0.005;
// Changes are scheduled this far ahead, so that the audio thread has them before they are due.
const LEAD_S = 0.03;
const EQUAL_LENGTH_S = 0.03;
// Short of the whole, because listeners rightly move on during a clip's closing silence.
const HEARD_SHARE = 0.9;

const raisedCosine = (/** @type {number} */ share) => (1 - Math.cos(Math.PI * share)) / 2;
const FADE_IN = Float32Array.from({ length: 129 }, (_, point) => raisedCosine(point / 128));
const FADE_OUT = FADE_IN.slice().reverse();

/**
 * @typedef {[from: number, to: number]} Span
 *
 * @typedef {object} Voice One press of play.
 * @property {number} clip
 * @property {AudioBufferSourceNode} source
 * @property {GainNode} fader
 * @property {number} startS When it starts, on the audio clock.
 * @property {number} fromS Where its excerpt begins in the clip.
 * @property {number} lengthS The excerpt's length.
 * @property {number} offsetS Where it starts in the excerpt.
 */

/**
 * Part of a clip, with the fades written into its ends so that it loops without a click.
 * @param {AudioBuffer} buffer
 * @param {number} first
 * @param {number} length
 */
function excerpt(buffer, first, length) {
  const { numberOfChannels, sampleRate } = buffer;
  const copy = new AudioBuffer({ numberOfChannels, sampleRate, length });
  const fadeFrames = Math.min(FADE_S * sampleRate, length / 2);
  for (let channel = 0; channel < numberOfChannels; channel += 1) {
    const samples = copy.getChannelData(channel);
    buffer.copyFromChannel(samples, channel, first);
    for (let frame = 0; frame < fadeFrames; frame += 1) {
      const gain = raisedCosine(frame / fadeFrames);
      samples[frame] *= gain;
      samples[length - 1 - frame] *= gain;
    }
  }
  return copy;
}

/** @param {Span[]} spans The length that they cover, counting overlaps once. */
function covered(spans) {
  let total = 0;
  let reached = 0;
  for (const [from, to] of [...spans].sort((a, b) => a[0] - b[0])) {
    total += Math.max(0, to - Math.max(from, reached));
    reached = Math.max(reached, to);
  }
  return total;
}

/**
 * The parts of its clip, in seconds, that a voice has played by a given time.
 * @param {Voice} voice
 * @param {number} timeS
 * @returns {Span[]}
 */
function spansPlayed(
  { source, startS, fromS, lengthS, offsetS },
  timeS = source.context.currentTime,
) {
  const reachedS = offsetS + Math.max(0, timeS - startS);
  const wrappedS = source.loop ? Math.max(0, reachedS - lengthS) : 0;
  return [
    [fromS + offsetS, fromS + Math.min(lengthS, reachedS)],
    [fromS, fromS + Math.min(lengthS, wrappedS)],
  ];
}

export class Player {
  /** Called when a clip has played to its end. */
  onended = () => {};
  #buffers;
  #keepsPosition;
  #listenS;
  /** @type {Span[][]} */
  #heard;
  /** @type {Span | null} */
  #loop = null;
  /** @type {Voice | null} */
  #voice = null;
  #silentFromS = 0;

  /**
   * @param {AudioBuffer[]} buffers At the rate of the context that will play them.
   * @param {{switching?: "auto" | "keep" | "restart", listen_s?: number | null}} rules
   */
  constructor(buffers, { switching = "restart", listen_s = null } = {}) {
    const lengthsS = buffers.map((buffer) => buffer.duration);
    // One rule for the whole trial: a rule for each pair would single out the hidden reference.
    const lengthsAgree = Math.max(...lengthsS) - Math.min(...lengthsS) <= EQUAL_LENGTH_S;
    this.#keepsPosition = switching === "auto" ? lengthsAgree : switching === "keep";
    this.#buffers = buffers;
    this.#listenS = listen_s ?? Infinity;
    this.#heard = buffers.map(() => []);
  }

  /** The clip that is playing, or -1. */
  get playing() {
    return this.#voice?.clip ?? -1;
  }

  get position() {
    return this.#voice ? this.#positionAt(this.#voice, this.#voice.source.context.currentTime) : 0;
  }

  /** @param {number} clip How much of the required listening is done, from 0 to 1. */
  heard(clip) {
    const live = this.#voice?.clip === clip ? spansPlayed(this.#voice) : [];
    const neededS = Math.min(this.#listenS, HEARD_SHARE * this.#buffers[clip].duration);
    return Math.min(1, covered([...this.#heard[clip], ...live]) / neededS);
  }

  /**
   * @param {BaseAudioContext} context
   * @param {number} clip
   */
  play(context, clip, keepPosition = this.#keepsPosition) {
    const buffer = this.#buffers[clip];
    const rateHz = buffer.sampleRate;
    const [from, to] = this.#loop ?? [0, 1];
    const first = Math.floor(from * buffer.length);
    const frames = Math.ceil(to * buffer.length) - first;
    const source = new AudioBufferSourceNode(context, {
      buffer: excerpt(buffer, first, frames),
      loop: this.#loop !== null,
    });
    const previous = this.#voice;
    // Someone who waited for the last word wants the next clip, and not its closing silence.
    const nearlyOver = !this.#loop && this.position > HEARD_SHARE;
    const joinsMidway = previous !== null && keepPosition && !nearlyOver;
    // A node for each fade, since two curves that overlap on one parameter are an error.
    const riser = new GainNode(context, { gain: joinsMidway ? 0 : 1 });
    const fader = new GainNode(context);
    source.connect(riser).connect(fader).connect(context.destination);

    // From here to the last fade nothing slow may happen: on a busy device it would leave a gap.
    const timeS = soon(context);
    const dueS = previous ? timeS + FADE_S : Math.max(timeS, this.#silentFromS);
    // Whole frames, or the source would interpolate between samples and dull the sound.
    const startS = Math.round(dueS * rateHz) / rateHz;
    const position = joinsMidway ? this.#positionAt(previous, startS) : from;
    const offset = Math.round(position * buffer.length) - first;
    const offsetS = joinsMidway && offset > 0 && offset < frames ? offset / rateHz : 0;
    source.start(startS, offsetS);
    if (joinsMidway) riser.gain.setValueCurveAtTime(FADE_IN, startS, FADE_S);
    if (previous) this.#fadeOut(previous, timeS);

    const lengthS = frames / rateHz;
    const voice = { clip, source, fader, startS, fromS: first / rateHz, lengthS, offsetS };
    this.#voice = voice;
    source.onended = () => {
      fader.disconnect();
      if (this.#voice !== voice) return;
      this.#heard[clip].push(...spansPlayed(voice, Infinity));
      this.#voice = null;
      this.onended();
    };
  }

  stop() {
    if (this.#voice) this.#fadeOut(this.#voice, soon(this.#voice.source.context));
  }

  /** Stops because the sound was cut off. A clip that was not yet heard must be heard anew. */
  abandon() {
    const clip = this.playing;
    const unfinished = clip >= 0 && this.heard(clip) < 1;
    this.stop();
    if (unfinished) this.#heard[clip] = [];
    this.#silentFromS = 0; // The next context has a clock of its own.
  }

  /** @param {Span | null} region The positions to repeat between, or null to play clips once. */
  loop(region) {
    this.#loop = region;
    if (this.#voice) this.play(this.#voice.source.context, this.#voice.clip, true);
  }

  /**
   * @param {Voice} voice
   * @param {number} timeS
   */
  #fadeOut(voice, timeS) {
    voice.fader.gain.setValueCurveAtTime(FADE_OUT, timeS, FADE_S);
    // Long after the fade: one that reaches the audio thread late must still run to its end.
    voice.source.stop(timeS + 0.5);
    this.#heard[voice.clip].push(...spansPlayed(voice, timeS));
    this.#silentFromS = timeS + FADE_S;
    this.#voice = null;
  }

  /**
   * @param {Voice} voice
   * @param {number} timeS
   */
  #positionAt({ clip, source, startS, fromS, lengthS, offsetS }, timeS) {
    const reachedS = offsetS + Math.max(0, timeS - startS);
    const withinS = source.loop ? reachedS % lengthS : Math.min(lengthS, reachedS);
    return (fromS + withinS) / this.#buffers[clip].duration;
  }
}

/** @param {BaseAudioContext & {baseLatency?: number}} context */
function soon({ currentTime, sampleRate, baseLatency = 0 }) {
  return Math.round((currentTime + baseLatency + LEAD_S) * sampleRate) / sampleRate;
}
