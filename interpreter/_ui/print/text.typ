// Sets text from the rules. It is always a string, so nothing in it is markup.

// As in Unicode's bidirectional algorithm, the first letter settles which way a paragraph runs.
#let right-to-left = regex("^\\P{L}*[\\p{L}&&[\\p{Arabic}\\p{Hebrew}\\p{Syriac}\\p{Thaana}\\p{Nko}\\p{Adlam}\\p{Samaritan}\\p{Mandaic}\\p{Hanifi_Rohingya}]]")
#let direction-of(words, otherwise: ltr) = {
  if words.match(right-to-left) != none { rtl } else if words.contains(regex("\\p{L}")) { ltr } else { otherwise }
}

// Scripts that are written without spaces have their own places to break.
#let long-word = regex("[^\\s\\p{Han}\\p{Hiragana}\\p{Katakana}\\p{Thai}\\p{Lao}\\p{Khmer}\\p{Myanmar}\\p{Tibetan}]{4,}")

// A word that is wider than its column may break anywhere. An empty box allows that, and adds no character to the text.
#let breakable(words, width) = {
  let done = 0
  for found in words.matches(long-word).filter(found => found.text.len() > 8) {
    words.slice(done, found.start)
    context if measure(found.text).width > width { found.text.clusters().join(box()) } else { found.text }
    done = found.end
  }
  words.slice(done)
}

#let paragraphs(words, width, otherwise: ltr) = for line in words.split("\n") {
  set text(dir: direction-of(line, otherwise: otherwise))
  block(width: width, spacing: 0.5em, breakable(line, width))
}

// The text in the largest of the sizes at which it fits the box with no word broken.
#let fitted(words, width, height, sizes) = context {
  let fits(size) = {
    let is-narrow = words.matches(long-word).map(found => found.text).all(word => measure(text(size, word)).width <= width)
    is-narrow and measure(text(size, paragraphs(words, width))).height <= height
  }
  let size = sizes.find(fits)
  text(if size == none { sizes.last() } else { size }, paragraphs(words, width))
}
