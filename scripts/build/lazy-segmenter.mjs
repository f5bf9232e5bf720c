// Stands in for Intl.Segmenter, which string-width and wrap-ansi make as they load. The first one takes Node 7 ms, and
// plain ASCII needs none.
const Segmenter = Reflect.get(Intl, "Segmenter");

class LazySegmenter {
  #made;

  constructor(...options) {
    this.options = options;
  }

  segment(text) {
    return (this.#made ??= new Segmenter(...this.options)).segment(text);
  }
}

export { LazySegmenter as "Intl.Segmenter" };
