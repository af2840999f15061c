function churn(state) {
  for (let turn = 0; turn < 1000000; turn++) state = Math.imul(state ^ (state >>> 7), 0x9e3779b9);
  return state;
}

function drive() {
  let state = 1;
  for (let round = 0; round < 250; round++) state = churn(state);
  return state;
}

console.log(drive());
