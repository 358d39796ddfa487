sources:
  switch: sqlite:switch.db

feeds:
  call:
    from: switch.call
    capture: watermark
    watermark: started_at
    window: day      # Each day is read and committed by itself.
    lag: 1h          # A day is read once it ended an hour ago.
    deletes: keep    # The switch purges old calls. The warehouse keeps them.

rollups:
  hourly_calls:
    from: call
    time: started_at
    every: hour
    by: [line]
    measures: {calls: count(*), seconds: sum(seconds)}
