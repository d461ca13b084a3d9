"use strict";

require("./listen.js").listen((request, response) => {
  response.setHeader("content-type", "application/json");
  response.end(JSON.stringify({ path: request.url, tags: ["a", "b"] }));
});
