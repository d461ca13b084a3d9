/* global $call, $toObject, $checkedLength, $blankFor, $species, $define, $adopt, $flattenInto, $emptyReduce,
   $beginFrom, $isPlain, $copyIterable, $newResult, $iterable, $asyncIterable, $finishResult */
async function $fromAsync(constructor, items, map, thisArg) {
  const method = $beginFrom(items, map, true);
  let result, index = 0;
  if (method) {
    result = $newResult(constructor);
    for await (const value of $asyncIterable(items, method)) {
      $define(result, index, map ? await $call(map, thisArg, value, index) : value);
      index++;
    }
  } else {
    const source = $toObject(items), length = $checkedLength(source);
    for (result = $newResult(constructor, length); index < length; index++) {
      const value = await source[index];
      $define(result, index, map ? await $call(map, thisArg, value, index) : value);
    }
  }
  return $finishResult(constructor, result, index);
}
return [
  {
    forEach(f, thisArg = undefined) {
      const array = typeof this === "object" && this || $toObject(this, "forEach"), length = $checkedLength(array, f);
      for (let i = 0; i < length; i++) if (i in array) $call(f, thisArg, array[i], i, array);
    },
    map(f, thisArg = undefined) {
      const array = typeof this === "object" && this || $toObject(this, "map"), length = $checkedLength(array, f);
      const blank = $blankFor(array, length), result = blank ?? $species(array, length);
      for (let i = 0; i < length; i++) {
        if (!(i in array)) continue;
        const value = $call(f, thisArg, array[i], i, array);
        if (blank) blank[i] = value; else $define(result, i, value);
      }
      return blank ? $adopt(blank) : result;
    },
    filter(f, thisArg = undefined) {
      const array = typeof this === "object" && this || $toObject(this, "filter"), length = $checkedLength(array, f);
      const blank = $blankFor(array, length, 0), result = blank ?? $species(array, 0);
      for (let i = 0, count = 0; i < length; i++) {
        if (!(i in array)) continue;
        const value = array[i];
        if (!$call(f, thisArg, value, i, array)) continue;
        if (blank) blank[count++] = value; else $define(result, count++, value);
      }
      return blank ? $adopt(blank) : result;
    },
    flatMap(f, thisArg = undefined) {
      const array = $toObject(this, "flatMap"), length = $checkedLength(array, f), result = $species(array, 0);
      for (let i = 0, end = 0; i < length; i++) {
        if (i in array) end = $flattenInto(result, end, $call(f, thisArg, array[i], i, array));
      }
      return result;
    },
    some(f, thisArg = undefined) {
      const array = typeof this === "object" && this || $toObject(this, "some"), length = $checkedLength(array, f);
      for (let i = 0; i < length; i++) if (i in array && $call(f, thisArg, array[i], i, array)) return true;
      return false;
    },
    every(f, thisArg = undefined) {
      const array = typeof this === "object" && this || $toObject(this, "every"), length = $checkedLength(array, f);
      for (let i = 0; i < length; i++) if (i in array && !$call(f, thisArg, array[i], i, array)) return false;
      return true;
    },
    find(f, thisArg = undefined) {
      const array = typeof this === "object" && this || $toObject(this, "find"), length = $checkedLength(array, f);
      for (let i = 0, value; i < length; i++) if ($call(f, thisArg, value = array[i], i, array)) return value;
    },
    findIndex(f, thisArg = undefined) {
      const array = $toObject(this, "findIndex"), length = $checkedLength(array, f);
      for (let i = 0; i < length; i++) if ($call(f, thisArg, array[i], i, array)) return i;
      return -1;
    },
    findLast(f, thisArg = undefined) {
      const array = $toObject(this, "findLast");
      for (let i = $checkedLength(array, f), value; i-- > 0;) if ($call(f, thisArg, value = array[i], i, array)) return value;
    },
    findLastIndex(f, thisArg = undefined) {
      const array = $toObject(this, "findLastIndex");
      for (let i = $checkedLength(array, f); i-- > 0;) if ($call(f, thisArg, array[i], i, array)) return i;
      return -1;
    },
    reduce(f, total = undefined) {
      const array = typeof this === "object" && this || $toObject(this, "reduce"), length = $checkedLength(array, f);
      let i = 0;
      if (total === undefined && arguments.length < 2) {
        while (i < length && !(i in array)) i++;
        total = i < length ? array[i++] : $emptyReduce();
      }
      for (; i < length; i++) if (i in array) total = f(total, array[i], i, array);
      return total;
    },
    reduceRight(f, total = undefined) {
      const array = $toObject(this, "reduceRight");
      let i = $checkedLength(array, f) - 1;
      if (total === undefined && arguments.length < 2) {
        while (i >= 0 && !(i in array)) i--;
        total = i >= 0 ? array[i--] : $emptyReduce();
      }
      for (; i >= 0; i--) if (i in array) total = f(total, array[i], i, array);
      return total;
    },
  },
  {
    from(items, map = undefined, thisArg = undefined) {
      const method = $beginFrom(items, map, false), plain = $isPlain(this);
      let result, i = 0;
      if (method) {
        if (plain && !map) return $copyIterable(items, method);
        result = $newResult(this);
        for (let value of $iterable(items, method)) {
          if (map) value = $call(map, thisArg, value, i);
          if (plain) result[i++] = value; else $define(result, i++, value);
        }
      } else {
        const source = $toObject(items), length = $checkedLength(source);
        for (result = $newResult(this, length); i < length; i++) {
          const value = map ? $call(map, thisArg, source[i], i) : source[i];
          if (plain) result[i] = value; else $define(result, i, value);
        }
      }
      return $finishResult(this, result, i);
    },
    fromAsync(items, map = undefined, thisArg = undefined) {
      return $fromAsync(this, items, map, thisArg);
    },
  },
];
