"use strict";

const app = require("express")();
app.get("/carts/:id", (request, response) => response.json({ id: request.params.id, tags: ["a", "b"] }));
require("./listen.js").listen(app);
