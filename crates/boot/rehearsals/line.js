// What nearly every run does.
console.log("a line");
