// By default the server allows a visitor 60 requests at once, and then one every
// 5 seconds. What the inbox does by itself is paced to stay below that.

// newPace allows a burst, and after that one use in each interval.
function newPace(burst, interval) {
  let rested = 0; // when the whole burst is available again
  return {
    wait: () => Math.max(0, rested - (burst - 1) * interval - Date.now()),
    spend() {
      rested = Math.max(rested, Date.now()) + interval;
    },
  };
}

// A change of topics takes a poll and a new stream.
export const streamPace = newPace(10, 15_000);

export const accountPace = newPace(10, 20_000);
