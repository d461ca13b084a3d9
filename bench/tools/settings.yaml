shop:
  name: Corner
  currency: EUR
  discounts: [{ code: SPRING, cents: 500 }, { code: STAFF, cents: 1500 }]
