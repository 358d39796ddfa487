-- One of `choices` numbers from 0 on, evenly spread, and always the same for the same `n` and `salt`.
CREATE FUNCTION pick(n bigint, salt int, choices bigint) RETURNS int
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ((hashint8extended(n, salt) & 9223372036854775807) % choices)::int;
