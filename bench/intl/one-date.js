console.log(new Date(1614859200000).toLocaleDateString("de-DE", { dateStyle: "long", timeZone: "Europe/Berlin" }));
