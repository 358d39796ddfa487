sources:
  pagila: ${SOURCE_URL}

feeds:
  country: {from: pagila.country, changed_at: last_update}
  city: {from: pagila.city, changed_at: last_update}
  address: {from: pagila.address, changed_at: last_update}
  customer: {from: pagila.customer, changed_at: last_update}
  category: {from: pagila.category}
  film_category: {from: pagila.film_category}
  film: {from: pagila.film}
  inventory: {from: pagila.inventory}
  rental: {from: pagila.rental, capture: watermark, watermark: last_update}
  payment: {from: pagila.payment, capture: watermark, watermark: payment_date, deletes: apply}

tables:
  flat_customer:
    from: customer
    lookups:
      - {from: address, match: {address_id: address_id}, take: [address, city_id]}
      - {from: city, match: {city_id: city_id}, take: [city, country_id]}
      - {from: country, match: {country_id: country_id}, take: [country]}
  flat_film:
    from: film
    lookups:
      - {from: film_category, match: {film_id: film_id}, take: [category_id]}
      - {from: category, match: {category_id: category_id}, take: {category: name}}
  flat_payment:
    from: payment
    lookups:
      - {from: rental, match: {rental_id: rental_id}, take: [inventory_id], at: payment_date}
      - {from: inventory, match: {inventory_id: inventory_id}, take: [film_id], at: payment_date}

dimensions:
  customer_dim:
    from: flat_customer
    surrogate_key: customer_sk
    history: [address, city, country]
    overwrite: [first_name, last_name, email]
  film_dim:
    from: flat_film
    surrogate_key: film_sk
    history: [rental_rate, rating, special_features]
    overwrite: [title, category]
  date_dim: {calendar: {from: 2022-01-01, to: 2022-12-31}, surrogate_key: date_sk}

facts:
  payment_fact:
    from: flat_payment
    time: payment_date
    dimensions:
      customer_sk: customer_dim(customer_id)
      film_sk: film_dim(film_id)
      date_sk: date_dim(payment_date)
    columns: [amount]

rollups:
  monthly_sales:
    from: payment_fact
    every: month
    by: [film_dim.category]
    measures: {payments: count(*), amount: sum(amount)}
