-- A table for askfew records that the public can add to, and cannot read, change or delete.
--
-- 1. Run this in the project's SQL editor.
-- 2. In survey.toml, set the endpoint's `url` to https://PROJECT.supabase.co/rest/v1/askfew_records,
--    and its `headers` to { apikey = "the project's publishable key" }.
-- 3. Afterwards, export the table as CSV, and run `askfew import STUDY FILE`.

create table public.askfew_records (
  id text not null,
  revision integer not null,
  record jsonb not null,
  received timestamptz not null default now(),
  primary key (id, revision),
  -- Only the holder of an interview's key can take its rows.
  constraint id_is_hash_of_key check (id = left(encode(sha256(convert_to(coalesce(record ->> 'key', ''), 'UTF8')), 'hex'), 32)),
  constraint at_most_one_megabyte check (octet_length(record::text) <= 1048576)
);

alter table public.askfew_records enable row level security;
revoke all on public.askfew_records from anon, authenticated;
grant insert (id, revision, record) on public.askfew_records to anon;
create policy "Anyone may add a record" on public.askfew_records for insert to anon with check (true);
