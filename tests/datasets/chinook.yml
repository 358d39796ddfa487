sources:
  store: ${SOURCE_URL}

feeds:
  customer: {from: store.Customer}
  genre: {from: store.Genre}
  track: {from: store.Track}
  invoice: {from: store.Invoice, capture: watermark, watermark: InvoiceDate}
  line: {from: store.InvoiceLine, capture: watermark, watermark: InvoiceLineId, deletes: apply}

tables:
  flat_track:
    from: track
    lookups:
      - {from: genre, match: {GenreId: GenreId}, take: {Genre: Name}}
  flat_line:
    from: line
    lookups:
      - {from: invoice, match: {InvoiceId: InvoiceId}, take: [CustomerId, InvoiceDate], at: latest}

dimensions:
  customer_dim:
    from: customer
    surrogate_key: customer_sk
    history: [City, Country]
    overwrite: [FirstName, LastName]
  track_dim: {from: flat_track, surrogate_key: track_sk, history: [UnitPrice], overwrite: [Genre]}
  date_dim: {calendar: {from: 2021-01-01, to: 2025-12-31}, surrogate_key: date_sk}

facts:
  line_fact:
    from: flat_line
    time: InvoiceDate
    dimensions:
      customer_sk: customer_dim(CustomerId)
      track_sk: track_dim(TrackId)
      date_sk: date_dim(InvoiceDate)
    columns: {amount: UnitPrice * Quantity}

rollups:
  yearly_sales:
    from: line_fact
    every: year
    by: [customer_dim.Country, track_dim.Genre]
    measures: {amount: sum(amount)}
