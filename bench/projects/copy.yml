sources:
  shop: ${SHOP_URL}

feeds:
  sales_order: {from: shop.sales_order, capture: watermark, watermark: entry_date, deletes: keep}
