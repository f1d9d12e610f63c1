// Answers drawn from a known ordered-logit model.

/** Uniform numbers in (0, 1), from a Weyl sequence through an integer hash. */
export function seeded(seed) {
  let state = Math.imul(seed, 0x2c1b3c6d);
  return () => {
    state = (state + 0x9e3779b9) | 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return (((bits ^ (bits >>> 16)) >>> 0) + 0.5) / 2 ** 32;
  };
}

export const normal = (random) => Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random());

/** Items that each lean on one factor, and a little on the others. */
export function makeItems(count, rank, points, random) {
  return Array.from({ length: count }, (_, index) => {
    const centre = 0.7 * normal(random);
    const main = (1 + random()) * (random() < 0.3 ? -1 : 1);
    return {
      loadings: Array.from({ length: rank }, (_, f) => (f === index % rank ? main : (0.7 * normal(random)) / Math.sqrt(rank))),
      cutpoints: Array.from({ length: points - 1 }, (_, m) => centre + 1.3 * (m - (points - 2) / 2)),
    };
  });
}

/** One respondent's codes, from 1. */
export function respond(items, random) {
  const factors = items[0].loadings.map(() => normal(random));
  return items.map(({ loadings, cutpoints }) => {
    const chance = random();
    let value = Math.log(chance / (1 - chance));
    for (let f = 0; f < factors.length; f++) value += loadings[f] * factors[f];
    let code = 1;
    for (const cutpoint of cutpoints) if (cutpoint < value) code++;
    return code;
  });
}

/** Items as a CSV of mirt's coefficients, which `askfew init` also reads. */
export function parameterTable(items) {
  const numbered = (letter, values) => values.map((_, index) => `${letter}${index + 1}`);
  const row = ({ loadings, cutpoints }, index) => [`q${index + 1}`, ...loadings, ...cutpoints.map((one) => -one)];
  const heading = ['id', ...numbered('a', items[0].loadings), ...numbered('d', items[0].cutpoints)];
  return `${[heading, ...items.map(row)].join('\n')}\n`;
}
