# What coding agents remembered about one invented repository, model-written and model-labelled.
# Questions are asked on Friday 13 June 2025. The form is that of personal.yaml.
thoughts:
  layout: "2025-01-06T09:00 Parcelry is a monorepo: services/api (FastAPI), services/dispatch (Go), web/ (React) and infra/ (Terraform)."
  python1: "2025-01-06T09:20 The API service runs on Python 3.11."
  tests: "2025-01-07T10:00 Run the backend suite with `make test`; it starts Postgres through testcontainers, so Docker must be up."
  onetest: "2025-01-07T10:30 For a single test use `pytest services/api/tests/test_rates.py -k name -x --no-cov`. Coverage triples the time."
  money: "2025-01-08T14:00 Amounts are stored as integer minor units with a currency code. Never use float for prices."
  utc: "2025-01-09T11:00 All timestamps are timestamptz in UTC; conversion to the depot's zone happens only in web/src/lib/formatTime.ts."
  pm1: "2025-01-10T15:00 The frontend uses yarn as its package manager."
  commits: "2025-01-13T09:30 Commit subjects follow Conventional Commits, and pull requests are squash-merged."
  migrate: "2025-01-14T13:00 To change the schema: edit models.py, run `alembic revision --autogenerate`, read the result, then `make migrate`."
  concurrently: "2025-01-15T16:00 A plain CREATE INDEX on shipments blocked writes for nine minutes in production. Always add CONCURRENTLY, inside an autocommit block."
  pool1: "2025-01-16T10:00 The database pool size is 10 connections per API pod."
  nomock: "2025-01-17T12:00 Marta does not want the database mocked in tests: a mocked suite once hid a broken migration."
  flags: "2025-01-20T09:00 Feature flags live in Unleash. Check them through flags.is_enabled(), which defaults to off when the server is unreachable."
  dhl: "2025-01-21T14:30 DHL's sandbox answers 200 with an error body. Look at the `status.code` field, not at the HTTP status."
  ups: "2025-01-22T11:00 UPS rejects address lines over 35 characters with error 120202; split_address_lines() wraps them."
  ci1: "2025-01-23T10:00 CI runs on CircleCI."
  seed: "2025-01-24T15:00 `make seed` fills a local database with 3 merchants and 500 fake shipments."
  idem: "2025-01-27T13:00 POST /v2/shipments needs an Idempotency-Key header; keys are kept in Redis for 24 hours."
  nplus: "2025-01-28T16:30 The order list took 4 s because each row lazily loaded its parcels. selectinload(Order.parcels) brought it to 120 ms."
  logs: "2025-01-29T10:00 Log with structlog key-value pairs. Recipient names, addresses and phone numbers must never be logged."
  queue: "2025-01-30T14:00 We chose SQS over Kafka: volume is under 50 messages a second and nobody wants to operate brokers."
  timeout1: "2025-02-03T09:00 The carrier request timeout is 30 seconds."
  m1: "2025-02-04T11:00 On Apple silicon the label renderer image only builds with --platform linux/amd64, as wkhtmltopdf has no arm64 package."
  zpl: "2025-02-05T15:00 Thermal printers get ZPL at 203 dpi from labels/zpl.py; everyone else gets an A6 PDF."
  webhook: "2025-02-06T10:30 Outgoing webhooks are signed with HMAC-SHA256 over the timestamp and raw body, in X-Parcelry-Signature."
  retry: "2025-02-07T14:00 Failed webhook deliveries back off exponentially, eight attempts over a day, then land in the webhooks-dlq queue."
  owner1: "2025-02-10T09:00 Deepak owns the billing module."
  generated: "2025-02-11T13:00 Do not edit web/src/api/client.gen.ts by hand. `make openapi` regenerates it."
  flaky: "2025-02-12T16:00 test_pickup_window_rollover fails around midnight UTC because it calls datetime.now(). Freeze the clock with time_machine."
  cors: "2025-02-13T11:00 CORS errors in local development mean that Vite fell back to port 5174; only 5173 is on the allow list."
  softdelete: "2025-02-14T10:00 Merchants are never removed from the table; deleted_at is set and the default query scope hides them."
  goerr: "2025-02-17T14:00 In dispatch, wrap errors with fmt.Errorf and %w, and compare with errors.Is. No panics outside main."
  race: "2025-02-18T15:30 Two couriers could be given the same job. Fixed in 7f3c9ab by claiming rows with FOR UPDATE SKIP LOCKED."
  staging1: "2025-02-19T09:00 Staging is at staging.parcelry.example."
  tfstate: "2025-02-20T12:00 Terraform state is in S3 with a DynamoDB lock. Never apply from a laptop; Atlantis applies on merge."
  rollback: "2025-02-21T17:00 To undo a bad release: `helm rollback api` in the prod context, then post in #incidents. Migrations are not reversed."
  secrets: "2025-02-24T10:00 Credentials come from AWS Secrets Manager through external-secrets. Locally, copy .env.example."
  pagination: "2025-02-25T11:00 List endpoints page by an opaque cursor on (created_at, id). OFFSET timed out past a million rows."
  rate1: "2025-02-26T14:00 The public API rate limit is 100 requests a minute for each merchant."
  i18n: "2025-02-27T15:00 UI strings go through t() and web/locales/en.json; Crowdin fills in the other languages nightly."
  a11y: "2025-02-28T10:00 Every icon-only button needs an aria-label, or the axe check fails the build."
  oom: "2025-03-03T13:00 The export worker was OOMKilled building whole CSV files in memory. It now streams rows to S3 by multipart upload."
  weights: "2025-03-04T09:30 Carriers bill the greater of actual and volumetric weight: L x W x H in cm over 5000. See rates/dim_weight.py."
  postcode: "2025-03-05T11:00 Irish addresses may have no postcode, and Hong Kong has none at all. Do not make the field required."
  terse: "2025-03-06T16:00 Marta prefers small pull requests, under 400 lines, with refactoring kept apart from behaviour changes."
  ci2: "2025-03-10T10:00 CI now runs on GitHub Actions; the workflows are in .github/workflows."
  cache: "2025-03-11T14:00 Rate quotes are cached for 15 minutes, keyed by origin, destination and weight band."
  stripe: "2025-03-12T12:00 Stripe may deliver invoice.paid before invoice.created. Handlers fetch the current object rather than trust event order."
  vat: "2025-03-13T15:00 VAT is rounded per invoice line, half to even, to match the accountants' ledger (PAR-1187)."
  econn: "2025-03-14T11:00 Sporadic ECONNRESET behind the load balancer: uvicorn's keep-alive was shorter than the ALB's 60 s idle timeout. Set to 75."
  redux: "2025-03-17T10:00 Server state in the web app belongs in TanStack Query. We dropped Redux because most of it was hand-made caching."
  storybook: "2025-03-18T14:00 New shared components need a story in web/src/stories."
  grpc: "2025-03-19T11:00 The API talks to dispatch over gRPC; contracts are in proto/dispatch/v1, and `buf breaking` guards them."
  gdpr: "2025-03-20T16:00 Recipient details are anonymised 90 days after delivery by the scrub_recipients nightly job."
  cve: "2025-03-21T09:00 Bumped python-multipart for CVE-2024-53981."
  pm2: "2025-03-24T10:00 The frontend switched its package manager to pnpm."
  backup: "2025-03-25T13:00 RDS keeps 14 days of point-in-time recovery. A restore drill took 42 minutes."
  tracing: "2025-03-26T15:00 To follow one slow request across services, take the trace id from the response header and open it in Grafana Tempo."
  enum: "2025-03-27T11:00 Shipment status moves only through transition() in shipments/state.py: draft, booked, in_transit, delivered or returned."
  friday: "2025-03-28T16:00 No production deploys after 15:00 on Fridays or during Black Friday week."
  pool2: "2025-04-01T10:00 Raised the database pool size to 25 connections per API pod."
  customs: "2025-04-02T14:00 Parcels leaving the EU need an HS code for each item, and a CN23 form above 300 SDR."
  circular: "2025-04-03T11:00 ImportError on start came from billing importing shipments importing billing. Shared types moved to core/types.py."
  mypy: "2025-04-04T09:30 mypy is strict everywhere but carriers/legacy. Do not add to the ignore list."
  geocode: "2025-04-07T13:00 Geocoding moved from Google to a self-hosted Nominatim, which saves about 900 a month."
  dst: "2025-04-08T10:00 Pickups were booked an hour late after the clocks changed: the code added timedelta(days=1) to a UTC time. Fixed in PR #2291."
  timeout2: "2025-04-09T15:00 Lowered the carrier request timeout to 8 seconds."
  breaker: "2025-04-10T11:00 After five straight failures a carrier is skipped for a minute, so one outage does not stall every quote."
  playwright: "2025-04-11T14:00 End-to-end tests select by role or data-testid, never by CSS class."
  bundle: "2025-04-14T10:00 Lazy-loading mapbox-gl cut the first page's JavaScript from 1.9 MB to 610 KB."
  sso: "2025-04-15T12:00 Staff sign in to the back office through Okta; merchants use emailed magic links."
  tenant: "2025-04-16T16:00 Every query must filter on merchant_id. Use scoped_session_for(merchant), as a raw session once leaked another shop's orders."
  owner2: "2025-04-22T09:00 Yusuf owns the billing module now that Deepak has left."
  fedex: "2025-04-23T14:00 FedEx tokens last an hour; FedexAuth refreshes at 55 minutes under a lock."
  emails: "2025-04-24T11:00 Outgoing mail in development is caught by Mailpit on port 8025."
  vacuum: "2025-04-25T15:00 tracking_events is partitioned by month; pg_partman drops partitions older than 18 months."
  oncall: "2025-04-28T09:00 The pager rotates on Mondays at 10:00. Runbooks are in docs/runbooks."
  v1: "2025-04-29T13:00 API v1 is frozen and will be switched off on 30 September 2025. Eleven merchants still call it."
  python2: "2025-05-02T10:00 Upgraded the API service to Python 3.13."
  pydantic: "2025-05-05T14:00 Pydantic 2 no longer turns numbers into strings, which broke numeric postcodes from Shopify. coerce_numbers_to_str is set on AddressIn."
  shopify: "2025-05-06T11:00 Shopify drops a webhook subscription if we take over five seconds to answer. Acknowledge first, process from the queue."
  goleak: "2025-05-07T16:00 Memory in dispatch grew without bound since tickers in watchCourier were never stopped. Found with pprof."
  rate2: "2025-05-09T10:00 The public API rate limit is now 600 requests a minute for each merchant."
  darkmode: "2025-05-12T13:00 Colours come from the tokens in theme.css. Literal hex values break dark mode."
  loadtest: "2025-05-14T15:00 k6 shows that quoting tops out at 340 requests a second on three pods, bound by CPU in XML parsing."
  staging2: "2025-05-16T09:00 Staging has moved to stg.eu.parcelry.example."
  hotfix: "2025-05-19T17:00 For an urgent fix, branch from the latest release tag, get one approval, tag a patch version and cherry-pick back to main."
  barcode: "2025-05-21T11:00 Tracking numbers are PCL, nine digits and a Luhn check digit."
  envvar: "2025-05-23T14:00 Set PARCELRY_FAKE_CARRIERS=1 to work offline with recorded carrier replies."
  graphql: "2025-05-27T10:00 Tried GraphQL for the dashboard and abandoned it: per-field authorisation was too easy to get wrong."
  sentry: "2025-05-29T12:00 Sentry samples 5 percent of transactions and ignores ClientDisconnect."
  returns: "2025-06-03T11:00 Shipped the returns portal behind the returns_v2 flag."
  outage: "2025-06-05T16:00 Label printing was down for 38 minutes: the certificate on the renderer had expired. Added an expiry alert."
  freeze: "2025-06-09T10:00 The Postgres 17 upgrade is scheduled for 19 June."
  refactor: "2025-06-10T14:00 Split carriers/base.py into quoting, booking and tracking modules."
  evri: "2025-06-11T11:00 Started the Evri integration; waiting for their sandbox account."
  lint: "2025-06-12T15:00 Replaced flake8 and isort with ruff."
  todo: "2025-06-13T16:00 The manifest endpoint still has no tests."
questions:
  paraphrase:
    - ["How should I represent currency values?", money, "integer minor units"]
    - ["How do I add a column to a table?", migrate, "edit models.py, autogenerate a revision, make migrate"]
    - ["Is it safe to add an index to a big table?", concurrently, "only with CONCURRENTLY"]
    - ["Can I stub out Postgres in unit tests?", nomock, "no"]
    - ["How do I get sample data on my machine?", seed, "make seed"]
    - ["Why don't we use Kafka?", queue, "low volume, and no wish to operate brokers"]
    - ["docker build fails on my MacBook", m1, "use --platform linux/amd64"]
    - ["How can a customer verify that a callback came from us?", webhook, "the HMAC in X-Parcelry-Signature"]
    - ["How do I revert a deployment?", rollback, "helm rollback api"]
    - ["How long do we keep personal data?", gdpr, "90 days after delivery"]
    - ["What caused the double assignment bug?", race, "a race, fixed with SKIP LOCKED"]
    - ["daylight saving bug", dst, "a day was added to a UTC time"]
    - ["Is there a circuit breaker?", breaker, "yes, after five failures"]
    - ["How do we keep one customer's data from another?", tenant, "scoped_session_for(merchant)"]
    - ["How do I translate text in the interface?", i18n, "t() and en.json"]
    - ["circular import", circular, "shared types moved to core/types.py"]
    - ["What is the maximum throughput we measured?", loadtest, "340 requests a second"]
    - ["How do I develop with no internet connection?", envvar, "PARCELRY_FAKE_CARRIERS=1"]
    - ["What does the reviewer expect from a PR?", terse, "small, with refactoring apart"]
    - ["goroutine leak", goleak, "tickers in watchCourier"]
    - ["Which test is flaky, and why?", flaky, "test_pickup_window_rollover, which reads the clock"]
    - ["Where can I see emails sent locally?", emails, "Mailpit on port 8025"]
    - ["How are duplicate shipment requests prevented?", idem, "an Idempotency-Key header"]
    - ["N+1 query", nplus, "fixed with selectinload"]
  identifier:
    - ["7f3c9ab", race, "the fix for double assignment"]
    - ["error 120202", ups, "a UPS address line is too long"]
    - ["PAR-1187", vat, "VAT rounding"]
    - ["CVE-2024-53981", cve, "python-multipart was bumped"]
    - ["What does split_address_lines do?", ups, "wraps lines at 35 characters"]
    - ["client.gen.ts", generated, "generated by make openapi"]
    - ["rates/dim_weight.py", weights, "volumetric weight"]
    - ["ECONNRESET", econn, "keep-alive shorter than the idle timeout"]
    - ["What was PR #2291?", dst, "the fix for late pickups"]
    - ["scrub_recipients", gdpr, "the job that anonymises recipients"]
    - ["formatTime", utc, "converts to the depot's zone"]
    - ["Where is watchCourier mentioned?", goleak, "the ticker leak"]
    - ["PARCELRY_FAKE_CARRIERS", envvar, "uses recorded carrier replies"]
    - ["webhooks-dlq", retry, "where failed deliveries land"]
  several:
    - ["How do I run the tests?", tests onetest, "make test, or pytest -k for one"]
    - ["What memory problems have we had?", oom goleak, "the export worker and dispatch's tickers"]
    - ["gotchas with Shopify", pydantic shopify, "numeric postcodes, and the five-second limit"]
    - ["quirks of DHL, UPS and FedEx", dhl ups fedex, "errors in a 200, 35-character lines, hourly tokens"]
  time:
    - ["What did we change yesterday?", lint, "moved to ruff"]
    - ["What happened last week?", returns outage, "the returns portal shipped; a label outage"]
    - ["What is planned for next week?", freeze, "the Postgres 17 upgrade"]
    - ["What was done on 10 June?", refactor, "carriers/base.py was split"]
    - ["What did we upgrade in May?", python2, "Python, to 3.13"]
    - ["When will v1 be shut down?", v1, "30 September 2025"]
  update:
    - ["Which Python version does the API use?", python2 python1, "3.13"]
    - ["Which package manager does the frontend use?", pm2 pm1, pnpm]
    - ["How big is the database connection pool?", pool2 pool1, "25"]
    - ["Where does CI run?", ci2 ci1, "GitHub Actions"]
    - ["What is the timeout for carrier requests?", timeout2 timeout1, "8 seconds"]
    - ["Who owns billing?", owner2 owner1, Yusuf]
    - ["What is the staging address?", staging2 staging1, stg.eu.parcelry.example]
    - ["What is the API's rate limit?", rate2 rate1, "600 a minute"]
  unanswerable:
    - ["How do we build the Android app?"]
    - ["Which Elasticsearch analyser do we use?"]
    - ["PAR-9042"]
    - ["What does reconcile_ledger_v3 do?"]
    - ["How is the recommendation model trained?"]
    - ["What is our Rust edition?"]
    - ["a recipe for banana bread"]
    - ["How do I configure the video transcoder?"]
    - ["Who won the 1998 World Cup?"]
    - ["e41d07c"]
    - ["What is the office's holiday allowance?"]
    - ["Why did we choose MongoDB?"]
    - ["How do WebRTC calls reconnect?"]
    - ["Which font does the marketing site use?"]
