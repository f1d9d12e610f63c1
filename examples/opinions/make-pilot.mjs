// Prints the example's synthetic pilot: node make-pilot.mjs > pilot.csv
import { respond, seeded } from '../../bench/synthetic.mjs';

// Popularity, then loadings on five made-up attitudes: fewer cars, more homes, more services, nature, trust.
const questions = {
  bike_lanes: [0.2, 2.2, 0.4, 0.5, 0.8, 0],
  free_parking: [0.5, -1.8, -0.2, -0.3, -0.5, -0.2],
  bus_tax: [-0.3, 1.3, 0.2, 1.5, 0.4, 0.4],
  car_free: [-0.2, 2.1, 0.3, 0.3, 0.7, 0.1],
  wider_roads: [-0.4, -1.9, 0.2, -0.3, -0.7, 0],
  slow_streets: [0.9, 1.5, -0.3, 0.5, 0.5, 0.3],
  flats: [-0.6, 0.5, 2.2, 0.4, 0, 0.4],
  character: [0.5, -0.4, -2.1, -0.3, 0.3, -0.1],
  tall_buildings: [0.7, 0.7, 1.8, 0.1, 0.1, 0.2],
  permits: [0.4, -0.2, 1.7, -0.6, -0.6, -0.1],
  growth: [0.2, -0.4, -1.9, -0.2, 0.1, -0.7],
  garden_homes: [0.8, 0, 1.3, -0.3, -0.1, 0],
  libraries: [0.6, 0.4, 0.1, 1.6, 0.4, 0.4],
  tax_cut: [-0.3, -0.7, -0.1, -2.2, -0.6, -0.5],
  school_meals: [0.9, 0.3, 0.2, 2, 0.5, 0],
  user_fees: [-0.8, -0.1, 0.1, -1.6, -0.1, -0.2],
  childcare: [0.3, 0.4, 0.4, 1.9, 0.3, 0.4],
  contractors: [-0.7, -0.4, 0.3, -1.5, -0.4, -0.6],
  trees: [0.4, 1.5, 0, 0.4, 1.4, 0.1],
  solar: [1.3, 0.5, -0.2, 0.6, 1.8, 0.1],
  bins: [-0.2, 0.5, 0.2, -0.4, 1.3, 0.4],
  wild_parks: [0.9, 0.5, -0.1, 0.2, 1.6, 0],
  green_cost: [-0.6, -0.9, 0.1, -0.8, -2.1, -0.4],
  wind: [0.1, 0.5, 0.9, 0.4, 1.5, 0.2],
  council_trust: [-0.4, 0.3, 0.3, 0.6, 0.1, 2],
  neighbours: [1.2, 0, -0.4, 0, 0.1, 1.3],
  safe_at_night: [0.6, 0.3, 0.4, 0, 0, 1.3],
  no_say: [0.4, -0.4, -0.4, -0.2, -0.2, -1.9],
  volunteer: [0.1, 0.2, -0.2, 0.4, 0.8, 1.1],
  better_future: [0.1, 0.3, 0.8, 0.3, 0.1, 1.7],
};

const items = Object.values(questions).map(([popularity, ...loadings]) => ({
  loadings,
  cutpoints: [-2.9, -0.8, 0.6, 2.9].map((cutpoint) => cutpoint - popularity),
}));
const random = seeded(1);
console.log(Object.keys(questions).join());
for (let row = 0; row < 1000; row++) {
  console.log(respond(items, random).map((code) => (random() < 0.02 ? '' : code)).join());
}
