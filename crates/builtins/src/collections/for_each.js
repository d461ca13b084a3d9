/* global $call, $mapCursor, $setCursor, $advance */
return [
  {
    forEach(callback, thisArg = undefined) {
      const cursor = $mapCursor(this, callback), entry = [this, this];
      while ($advance(cursor, entry)) $call(callback, thisArg, entry[1], entry[0], this);
    },
  },
  {
    forEach(callback, thisArg = undefined) {
      const cursor = $setCursor(this, callback), entry = [this, this];
      while ($advance(cursor, entry)) $call(callback, thisArg, entry[0], entry[0], this);
    },
  },
];
