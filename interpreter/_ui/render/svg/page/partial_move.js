// A move that is being picked. Its things may be picked before its option, where several options take them.

export class PartialMove {
  /** @param {Table} table */
  constructor(table) {
    this.table = table;
    this.moves = table.moves.map((move) => move.split(" "));
    const options = Object.keys(table.options);
    this.isOnlyOption = options.length === 1 && this.moves.some((move) => move.length > 1);
    this.option = this.isOnlyOption ? options[0] : "";
    /** @type {string[]} */
    this.words = [];
  }

  /** @param {string[]} [more] */
  fitting(more = []) {
    const words = [...this.words, ...more];
    return this.moves.filter((move) => (!this.option || move[0] === this.option) && words.every((word, at) => move[at + 1] === word));
  }

  /** @type {(choosing: Choosing) => PartialMove} */
  after({ words, option }) {
    const next = new PartialMove(this.table);
    next.option = option || this.option;
    next.words = [...this.words, ...words];
    return next;
  }

  /** @param {string} name Whether no other option takes things from the piles that this one does. */
  isSettledByPile(name) {
    const pilesOf = (/** @type {Option} */ option) => option.arguments[this.words.length]?.piles ?? [];
    const own = pilesOf(this.table.options[name]);
    const others = Object.entries(this.table.options).flatMap(([other, option]) => (other === name ? [] : pilesOf(option)));
    return own.every(([field, seat]) => field && seat !== null && seat !== this.table.viewer && !others.some((one) => one[0] === field && (one[1] ?? seat) === seat));
  }

  get hasBegun() {
    return this.words.length > 0 || (this.option !== "" && !this.isOnlyOption);
  }

  get nextWords() {
    return [...new Set(this.fitting().map((move) => move[this.words.length + 1]))].filter(Boolean);
  }

  /** The options that are still open. Once things are picked, only those that need no more. */
  get options() {
    const moves = this.option ? [] : this.fitting().filter((move) => !this.words.length || move.length === this.words.length + 1);
    return [...new Set(moves.map((move) => move[0]))];
  }

  /** The option that asks for the next word. */
  get askingOption() {
    return this.table.options[this.fitting().find((move) => move.length > this.words.length + 1)?.[0] ?? this.option];
  }

  /** A click on a card must not sell it merely because it cannot be built. */
  get needsItsOption() {
    const kind = this.table.options[this.fitting()[0][0]].arguments[0]?.kind;
    const alike = Object.values(this.table.options).filter((option) => option.arguments.length === 1 && option.arguments[0].kind === kind);
    return !this.option && this.words.length === 1 && alike.length > 1;
  }

  /** The move, if there is nothing left to pick. */
  get whole() {
    const [move, ...others] = this.fitting();
    const isWhole = move?.length === this.words.length + 1 && (this.option || (this.words.length && !others.length));
    return isWhole && !this.needsItsOption ? move.join(" ") : "";
  }

  /** @param {(word: string) => boolean} isAPlace A piece with one place to go still waits for the click. */
  pickForcedWords(isAPlace) {
    while (this.words.length && !this.whole && !this.options.length) {
      const [word, ...others] = this.nextWords;
      if (!word || others.length || isAPlace(word)) return;
      this.words.push(word);
    }
  }
}
