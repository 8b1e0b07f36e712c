SELECT pg_catalog.set_config('search_path', '', false);
CREATE FUNCTION public.commit_durably(lock_timeout_ms integer) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
      BEGIN
        PERFORM set_config('lock_timeout', lock_timeout_ms::text, true);
        IF current_setting('synchronous_commit') = 'off' THEN
          PERFORM set_config('synchronous_commit', 'on', true);
        END IF;
        RETURN true;
      END $$;


CREATE FUNCTION public.lower_each(texts text[]) RETURNS text[]
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    AS $$SELECT ARRAY(SELECT lower(one) FROM unnest(texts) one)$$;


CREATE TABLE public.accounts (
    id uuid NOT NULL,
    name text NOT NULL,
    daily_quota integer,
    rate_limit integer,
    on_mismatch text DEFAULT 'replay'::text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT accounts_daily_quota_check CHECK ((daily_quota >= 0)),
    CONSTRAINT accounts_on_mismatch_check CHECK ((on_mismatch = ANY (ARRAY['replay'::text, 'reject'::text]))),
    CONSTRAINT accounts_rate_limit_check CHECK ((rate_limit > 0))
);


CREATE UNLOGGED TABLE public.admin_guesses (
    source text NOT NULL,
    wrong integer NOT NULL,
    until timestamp with time zone NOT NULL
);


CREATE TABLE public.admin_secret (
    only_row boolean DEFAULT true NOT NULL,
    secret text NOT NULL,
    CONSTRAINT admin_secret_only_row_check CHECK (only_row)
);


CREATE TABLE public.api_keys (
    id uuid NOT NULL,
    account_id uuid NOT NULL,
    name text NOT NULL,
    token_hash text NOT NULL,
    permission text NOT NULL,
    domain_id uuid,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    last_used_at timestamp with time zone,
    revoked_at timestamp with time zone,
    CONSTRAINT api_keys_check CHECK (((domain_id IS NULL) OR (permission = 'sending_access'::text))),
    CONSTRAINT api_keys_permission_check CHECK ((permission = ANY (ARRAY['full_access'::text, 'sending_access'::text])))
);


CREATE TABLE public.batches (
    id uuid NOT NULL,
    campaign_id uuid NOT NULL,
    size integer NOT NULL,
    sent integer DEFAULT 0 NOT NULL,
    failed integer DEFAULT 0 NOT NULL,
    canceled integer DEFAULT 0 NOT NULL,
    rest integer GENERATED ALWAYS AS ((((size - sent) - failed) - canceled)) STORED,
    first_error text,
    delay text,
    halt text,
    halt_reason text,
    content_removed_at timestamp with time zone,
    CONSTRAINT batches_halt_check CHECK ((halt = ANY (ARRAY['canceled'::text, 'failed'::text]))),
    CONSTRAINT batches_rest_check CHECK ((rest >= 0)),
    CONSTRAINT halted_with_reason CHECK (((halt IS NULL) = (halt_reason IS NULL)))
);


CREATE TABLE public.campaigns (
    id uuid NOT NULL,
    account_id uuid NOT NULL,
    name text NOT NULL,
    list_id uuid NOT NULL,
    list_name text NOT NULL,
    template_id uuid NOT NULL,
    design jsonb NOT NULL,
    batch_size integer NOT NULL,
    dedupe text,
    send_at timestamp with time zone,
    published_at timestamp with time zone,
    announced text,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT campaigns_announced_check CHECK ((announced = ANY (ARRAY['completed'::text, 'failed'::text]))),
    CONSTRAINT campaigns_batch_size_check CHECK ((batch_size > 0)),
    CONSTRAINT campaigns_dedupe_check CHECK ((dedupe = ANY (ARRAY['person'::text, 'address'::text])))
);


CREATE TABLE public.carrier_notes (
    name text NOT NULL,
    value text NOT NULL
);


CREATE TABLE public.do_not_mail (
    id uuid NOT NULL,
    account_id uuid NOT NULL,
    scope text NOT NULL,
    match_key uuid NOT NULL,
    name text NOT NULL,
    company text,
    address_line1 text NOT NULL,
    address_line2 text,
    city text NOT NULL,
    state text,
    postal_code text NOT NULL,
    country text NOT NULL,
    reason text,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT do_not_mail_address_line1_check CHECK ((address_line1 <> ''::text)),
    CONSTRAINT do_not_mail_country_check CHECK ((length(country) = 2)),
    CONSTRAINT do_not_mail_scope_check CHECK ((scope = ANY (ARRAY['person'::text, 'address'::text])))
);


CREATE TABLE public.domains (
    id uuid NOT NULL,
    account_id uuid NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    region text NOT NULL,
    status text NOT NULL,
    detail text,
    selector text NOT NULL,
    public_key text NOT NULL,
    private_key text NOT NULL,
    pending_since timestamp with time zone,
    next_check_at timestamp with time zone,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT checked_while_pending CHECK ((num_nonnulls(pending_since, next_check_at) =
CASE status
    WHEN 'pending'::text THEN 2
    ELSE 0
END)),
    CONSTRAINT domains_name_check CHECK ((name ~ '^[a-z0-9.-]+$'::text)),
    CONSTRAINT domains_status_check CHECK ((status = ANY (ARRAY['not_started'::text, 'pending'::text, 'verified'::text, 'failed'::text])))
);


CREATE TABLE public.draft_lists (
    list_id uuid NOT NULL
);


CREATE TABLE public.email_attachments (
    id uuid NOT NULL,
    email_id uuid NOT NULL,
    filename text,
    content_type text,
    content_id text,
    content bytea NOT NULL,
    secret uuid DEFAULT gen_random_uuid() NOT NULL
);
ALTER TABLE ONLY public.email_attachments ALTER COLUMN content SET STORAGE EXTERNAL;


CREATE TABLE public.email_templates (
    id uuid NOT NULL,
    account_id uuid NOT NULL,
    name text NOT NULL,
    alias text,
    draft jsonb NOT NULL,
    draft_version_id uuid NOT NULL,
    published jsonb,
    published_version_id uuid,
    published_at timestamp with time zone,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT email_templates_check CHECK ((num_nulls(published, published_version_id, published_at) = ANY (ARRAY[0, 3])))
);


CREATE TABLE public.emails (
    id uuid NOT NULL,
    account_id uuid NOT NULL,
    request_id uuid NOT NULL,
    idempotency_key text,
    message_id text NOT NULL,
    envelope_from text NOT NULL,
    envelope_to text[] NOT NULL,
    "from" text NOT NULL,
    "to" text[] NOT NULL,
    cc text[] NOT NULL,
    bcc text[] NOT NULL,
    reply_to text[] NOT NULL,
    subject text NOT NULL,
    html text,
    text text,
    headers json,
    tags json,
    template_id uuid,
    raw bytea,
    attachment_count integer NOT NULL,
    bytes integer NOT NULL,
    resend_on_unknown boolean NOT NULL,
    scheduled_at timestamp with time zone,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    content_removed_at timestamp with time zone,
    CONSTRAINT emails_envelope_to_check CHECK ((cardinality(envelope_to) > 0))
)
WITH (toast_tuple_target='8160');
ALTER TABLE ONLY public.emails ALTER COLUMN raw SET STORAGE EXTERNAL;


CREATE TABLE public.handovers (
    id uuid NOT NULL,
    channel text NOT NULL,
    account_id uuid NOT NULL,
    lane uuid NOT NULL,
    state text DEFAULT 'queued'::text NOT NULL,
    attempt integer DEFAULT 0 NOT NULL,
    due_at timestamp with time zone DEFAULT now() NOT NULL,
    expires_at timestamp with time zone,
    lease_token uuid,
    lease_until timestamp with time zone,
    mark jsonb,
    mark_token uuid,
    progress jsonb,
    detail text,
    history jsonb DEFAULT '[]'::jsonb NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT handovers_state_check CHECK ((state = ANY (ARRAY['queued'::text, 'claimed'::text, 'handing_over'::text, 'sent'::text, 'failed'::text, 'unknown'::text, 'canceled'::text]))),
    CONSTRAINT leased_while_held CHECK (((lease_until IS NOT NULL) = (state = ANY (ARRAY['claimed'::text, 'handing_over'::text])))),
    CONSTRAINT marked_when_handing_over CHECK (((state <> 'handing_over'::text) OR (mark IS NOT NULL))),
    CONSTRAINT unmarked_when_safe_to_send CHECK (((state <> ALL (ARRAY['queued'::text, 'claimed'::text, 'canceled'::text])) OR ((mark IS NULL) AND (mark_token IS NULL))))
)
WITH (autovacuum_vacuum_scale_factor='0.02', autovacuum_vacuum_threshold='5000');


CREATE TABLE public.idempotency_keys (
    account_id uuid NOT NULL,
    route text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL COLLATE pg_catalog."C",
    fingerprint text NOT NULL,
    request_id uuid NOT NULL,
    resource_ids uuid[] NOT NULL,
    response text,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    expires_at timestamp with time zone
);


CREATE TABLE public.imports (
    id uuid NOT NULL,
    account_id uuid NOT NULL,
    list_id uuid NOT NULL,
    filename text,
    headers text[] NOT NULL,
    total integer NOT NULL,
    imported integer NOT NULL,
    duplicates integer NOT NULL,
    rejected_count integer NOT NULL,
    repaired_count integer NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    content_removed_at timestamp with time zone
);


CREATE TABLE public.letter_assets (
    id uuid NOT NULL,
    account_id uuid NOT NULL,
    kind text NOT NULL,
    name text NOT NULL,
    bytes bytea NOT NULL,
    width double precision NOT NULL,
    height double precision NOT NULL,
    page_count integer NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    deleted_at timestamp with time zone,
    CONSTRAINT letter_assets_height_check CHECK ((height > (0)::double precision)),
    CONSTRAINT letter_assets_kind_check CHECK ((kind = ANY (ARRAY['letterhead'::text, 'image'::text]))),
    CONSTRAINT letter_assets_page_count_check CHECK ((page_count = ANY (ARRAY[1, 2]))),
    CONSTRAINT letter_assets_width_check CHECK ((width > (0)::double precision))
);


CREATE TABLE public.letter_templates (
    id uuid NOT NULL,
    account_id uuid NOT NULL,
    name text NOT NULL,
    body text NOT NULL,
    paper text NOT NULL,
    return_address jsonb,
    duplex boolean NOT NULL,
    color boolean NOT NULL,
    use_type text NOT NULL,
    letterhead_id uuid,
    image_ids uuid[] NOT NULL,
    fields text[] NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT letter_templates_paper_check CHECK ((paper = ANY (ARRAY['us-letter'::text, 'a4'::text]))),
    CONSTRAINT letter_templates_use_type_check CHECK ((use_type = ANY (ARRAY['marketing'::text, 'operational'::text])))
);


CREATE TABLE public.letters (
    id uuid NOT NULL,
    campaign_id uuid NOT NULL,
    batch_id uuid NOT NULL,
    recipient_id uuid NOT NULL,
    recipient jsonb NOT NULL,
    person_key uuid NOT NULL,
    address_key uuid NOT NULL,
    status text,
    error text,
    reference text,
    generation integer DEFAULT 0 NOT NULL,
    earlier_attempts integer DEFAULT 0 NOT NULL,
    scans integer DEFAULT 0 NOT NULL,
    last_scanned_at timestamp with time zone,
    content_removed_at timestamp with time zone,
    CONSTRAINT letters_status_check CHECK ((status = ANY (ARRAY['sent'::text, 'failed'::text, 'canceled'::text]))),
    CONSTRAINT unsent_with_reason CHECK (((error IS NOT NULL) = COALESCE((status = ANY (ARRAY['failed'::text, 'canceled'::text])), false)))
);


CREATE TABLE public.lists (
    id uuid NOT NULL,
    account_id uuid NOT NULL,
    name text NOT NULL,
    recipient_count integer DEFAULT 0 NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT lists_recipient_count_check CHECK ((recipient_count >= 0))
);


CREATE TABLE public.migrations (
    id integer NOT NULL,
    "timestamp" bigint NOT NULL,
    name character varying NOT NULL
);


CREATE SEQUENCE public.migrations_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


ALTER SEQUENCE public.migrations_id_seq OWNED BY public.migrations.id;


CREATE TABLE public.paused_channels (
    channel text NOT NULL,
    paused_at timestamp with time zone DEFAULT now() NOT NULL
);


CREATE TABLE public.pending_removals (
    email_id uuid NOT NULL,
    erasing boolean DEFAULT false NOT NULL,
    of_sender boolean DEFAULT false NOT NULL,
    check_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT pending_removals_check CHECK ((erasing OR (NOT of_sender)))
);


CREATE TABLE public.qr_codes (
    id uuid NOT NULL,
    account_id uuid NOT NULL,
    campaign_id uuid NOT NULL,
    url text NOT NULL,
    secret text NOT NULL,
    on_letters boolean NOT NULL,
    scans bigint DEFAULT 0 NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL
);


CREATE TABLE public.quota_usage (
    account_id uuid NOT NULL,
    day date NOT NULL,
    used integer NOT NULL,
    quota integer,
    CONSTRAINT within_quota CHECK ((used <= quota))
);


CREATE UNLOGGED TABLE public.rate_buckets (
    account_id uuid NOT NULL,
    tokens double precision NOT NULL,
    granted integer NOT NULL,
    filled_at timestamp with time zone NOT NULL
);


CREATE TABLE public.recipients (
    id uuid NOT NULL,
    account_id uuid NOT NULL,
    list_id uuid NOT NULL,
    name text NOT NULL,
    company text,
    address_line1 text NOT NULL,
    address_line2 text,
    city text NOT NULL,
    state text,
    postal_code text NOT NULL,
    country text NOT NULL,
    fields jsonb NOT NULL,
    address_key uuid NOT NULL,
    person_key uuid NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT addressed_to_someone CHECK (((name <> ''::text) OR (company IS NOT NULL))),
    CONSTRAINT recipients_address_line1_check CHECK ((address_line1 <> ''::text)),
    CONSTRAINT recipients_country_check CHECK ((length(country) = 2))
);


CREATE TABLE public.rejected_rows (
    import_id uuid NOT NULL,
    number integer NOT NULL,
    message text NOT NULL,
    cells jsonb NOT NULL
);


CREATE TABLE public.replays (
    request_id uuid NOT NULL,
    mismatch boolean NOT NULL,
    count integer NOT NULL,
    first_at timestamp with time zone NOT NULL,
    last_at timestamp with time zone NOT NULL
);


CREATE TABLE public.retention_cursor (
    only_row boolean DEFAULT true NOT NULL,
    email_id uuid NOT NULL,
    CONSTRAINT retention_cursor_only_row_check CHECK (only_row)
);


CREATE TABLE public.suppressions (
    id uuid NOT NULL,
    account_id uuid NOT NULL,
    email text NOT NULL COLLATE pg_catalog."C",
    origin text NOT NULL,
    source_id uuid,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT bounce_names_its_email CHECK (((source_id IS NOT NULL) = (origin = 'bounce'::text))),
    CONSTRAINT suppressions_origin_check CHECK ((origin = ANY (ARRAY['bounce'::text, 'manual'::text])))
);


CREATE TABLE public.tallies (
    name text NOT NULL,
    hour timestamp with time zone NOT NULL,
    count bigint NOT NULL
);


CREATE TABLE public.webhook_attempts (
    id uuid NOT NULL,
    event_id uuid NOT NULL,
    http_status_code integer NOT NULL,
    response text NOT NULL,
    sent_at timestamp with time zone NOT NULL
);


CREATE TABLE public.webhook_events (
    id uuid NOT NULL,
    webhook_id uuid NOT NULL,
    type text NOT NULL,
    payload text NOT NULL,
    created_at timestamp with time zone NOT NULL
);


CREATE TABLE public.webhooks (
    id uuid NOT NULL,
    account_id uuid NOT NULL,
    endpoint text NOT NULL,
    events text[] NOT NULL,
    status text NOT NULL,
    signing_secret text NOT NULL,
    previous_secret text,
    rotated_at timestamp with time zone,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT rotated_with_previous CHECK (((previous_secret IS NULL) = (rotated_at IS NULL))),
    CONSTRAINT webhooks_events_check CHECK ((cardinality(events) > 0)),
    CONSTRAINT webhooks_status_check CHECK ((status = ANY (ARRAY['enabled'::text, 'disabled'::text, 'deleted'::text])))
);


CREATE TABLE public.workers (
    id uuid NOT NULL,
    channel text NOT NULL,
    trouble text,
    seen_at timestamp with time zone NOT NULL
);


ALTER TABLE ONLY public.migrations ALTER COLUMN id SET DEFAULT nextval('public.migrations_id_seq'::regclass);


INSERT INTO public.accounts VALUES
	('01a2d66a-2b57-7000-8000-01679e4bc9e1', 'shop', 1000, NULL, 'reject', '2027-01-02 12:40:11.868299+00');


INSERT INTO public.admin_secret VALUES
	(true, 'c87533bf-00ba-4198-a22e-516ff7eaa6cacd3e8d67-d90c-49eb-a336-ec8c9d35d46a');


INSERT INTO public.api_keys VALUES
	('01a2d66a-2b62-7000-8000-02583877ac72', '01a2d66a-2b57-7000-8000-01679e4bc9e1', 'default', '73a7816420e6e0dadce9598d9e008826c8e12dff87fe74664f5836105400bd55', 'full_access', NULL, '2027-01-02 12:40:11.875673+00', '2027-01-02 12:40:11.91229+00', NULL),
	('01a2d66a-3192-7000-8000-028ff366c1d2', '01a2d66a-2b57-7000-8000-01679e4bc9e1', 'Shop', 'd605cd5bea4dfee3c87f69c60c4ae285f9209d564c2fc0fea4d6353597779e48', 'sending_access', '01a2d66a-2c80-7000-8000-023a184059d4', '2027-01-02 12:40:13.459043+00', NULL, NULL);


INSERT INTO public.batches VALUES
	('01a2d66a-34a7-71eb-81bd-346709000000', '01a2d66a-349b-7000-8000-029ca59654b9', 5, 0, 0, 0, DEFAULT, NULL, NULL, NULL, NULL, NULL),
	('01a2d66a-34a7-71eb-81bd-346709000001', '01a2d66a-349b-7000-8000-029ca59654b9', 3, 0, 0, 0, DEFAULT, NULL, NULL, NULL, NULL, NULL),
	('01a2d66a-433c-718f-8e3a-cf59c9000000', '01a2d66a-432d-7000-8000-0222fc15ecbf', 5, 0, 0, 0, DEFAULT, NULL, NULL, NULL, NULL, NULL),
	('01a2d66a-4359-7244-be2c-16e540000000', '01a2d66a-434f-7000-8000-0167baa00b6c', 2, 0, 0, 0, DEFAULT, NULL, NULL, NULL, NULL, NULL);


INSERT INTO public.campaigns VALUES
	('01a2d66a-349b-7000-8000-029ca59654b9', '01a2d66a-2b57-7000-8000-01679e4bc9e1', 'halfPrinted', '01a2d66a-34a2-7000-8000-02b13d090b66', 'halfPrinted', '01a2d66a-3478-7000-8000-030c2900e8d6', '{"body": "Dear {{ name }},\n\n{% if false %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% endif %}", "color": false, "paper": "us-letter", "duplex": false, "useType": "marketing", "imageIds": [], "accountId": "01a2d66a-2b57-7000-8000-01679e4bc9e1", "letterheadId": null, "returnAddress": {"city": "Burlington", "name": "Example Books", "state": "VT", "company": null, "country": "US", "postalCode": "05401", "addressLine1": "900 Main St", "addressLine2": null}}', 5, NULL, NULL, '2027-01-02 12:40:16.382637+00', NULL, '2027-01-02 12:40:14.240752+00', '2027-01-02 12:40:16.382637+00'),
	('01a2d66a-432d-7000-8000-0222fc15ecbf', '01a2d66a-2b57-7000-8000-01679e4bc9e1', 'fromCsv', '01a2d66a-3427-7000-8000-020e8fdae8bf', 'members.csv', '01a2d66a-3364-7000-8000-02f88bcb3e6a', '{"body": "Dear {{ name }},\r\n\r\nRenew by {{ renews | date: \"%A %-d %B %Y\" }} (you wrote {{ renews }}).\r\n\r\nTwice {{ amount }} is {{ amount | times: 2 }}, and one more is {{ amount | plus: 1 }}.\r\n\r\n{% if amount > 100 %}Large.{% else %}Small.{% endif %}\r\n{% if member == \"TRUE\" %}Member.{% elsif member == \"FALSE\" %}Not a member.{% endif %}\r\n{% if member %}Answered {{ member }}.{% else %}No answer.{% endif %}\r\n{% if renews == \"2027-03-05\" %}First to renew.{% endif %}\r\n\r\nCode {{ code | default: \"none\" }}, balance {{ balance | default: \"none\" }}, discount {{ discount | default: \"none\" }}.\r\n\r\n![](image:01a2d66a-3332-7000-8000-02dd7ce8391e \"50mm\")", "color": false, "paper": "us-letter", "duplex": false, "useType": "marketing", "imageIds": ["01a2d66a-3332-7000-8000-02dd7ce8391e"], "accountId": "01a2d66a-2b57-7000-8000-01679e4bc9e1", "letterheadId": "01a2d66a-3416-7000-8000-0234ae771d42", "returnAddress": {"city": "Burlington", "name": "Example Books", "state": "VT", "company": null, "country": "US", "postalCode": "05401", "addressLine1": "900 Main St", "addressLine2": null}}', 500, NULL, NULL, NULL, NULL, '2027-01-02 12:40:17.973482+00', '2027-01-02 12:40:17.973482+00'),
	('01a2d66a-434f-7000-8000-0167baa00b6c', '01a2d66a-2b57-7000-8000-01679e4bc9e1', 'fromXlsx', '01a2d66a-3452-7000-8000-010a7d50872c', 'members.xlsx', '01a2d66a-3364-7000-8000-02f88bcb3e6a', '{"body": "Dear {{ name }},\r\n\r\nRenew by {{ renews | date: \"%A %-d %B %Y\" }} (you wrote {{ renews }}).\r\n\r\nTwice {{ amount }} is {{ amount | times: 2 }}, and one more is {{ amount | plus: 1 }}.\r\n\r\n{% if amount > 100 %}Large.{% else %}Small.{% endif %}\r\n{% if member == \"TRUE\" %}Member.{% elsif member == \"FALSE\" %}Not a member.{% endif %}\r\n{% if member %}Answered {{ member }}.{% else %}No answer.{% endif %}\r\n{% if renews == \"2027-03-05\" %}First to renew.{% endif %}\r\n\r\nCode {{ code | default: \"none\" }}, balance {{ balance | default: \"none\" }}, discount {{ discount | default: \"none\" }}.\r\n\r\n![](image:01a2d66a-3332-7000-8000-02dd7ce8391e \"50mm\")", "color": false, "paper": "us-letter", "duplex": false, "useType": "marketing", "imageIds": ["01a2d66a-3332-7000-8000-02dd7ce8391e"], "accountId": "01a2d66a-2b57-7000-8000-01679e4bc9e1", "letterheadId": "01a2d66a-3416-7000-8000-0234ae771d42", "returnAddress": {"city": "Burlington", "name": "Example Books", "state": "VT", "company": null, "country": "US", "postalCode": "05401", "addressLine1": "900 Main St", "addressLine2": null}}', 500, NULL, NULL, NULL, NULL, '2027-01-02 12:40:18.002073+00', '2027-01-02 12:40:18.002073+00');


INSERT INTO public.carrier_notes VALUES
	('identity of <print folder>', 'fcd93e43-4a94-4e1e-ad15-f10f95ebfa98');


INSERT INTO public.do_not_mail VALUES
	('01a2d66a-4362-7000-8000-01baee8ba338', '01a2d66a-2b57-7000-8000-01679e4bc9e1', 'person', '08280a02-46a3-91a0-65c1-c04862f9d168', 'DI DAVIS', NULL, '4 Main St #2', NULL, 'Norwich', 'VT', '05055', 'US', NULL, '2027-01-02 12:40:18.018936+00'),
	('01a2d66a-436b-7000-8000-023019564664', '01a2d66a-2b57-7000-8000-01679e4bc9e1', 'address', 'd2a7f416-8839-a9b6-7a41-d582b9b8a05b', '', NULL, '5 Main Street', NULL, 'Norwich', 'VT', '05055', 'US', 'Moved', '2027-01-02 12:40:18.027844+00');


INSERT INTO public.domains VALUES
	('01a2d66a-2c80-7000-8000-023a184059d4', '01a2d66a-2b57-7000-8000-01679e4bc9e1', 'example.test', 'us-east-1', 'verified', NULL, 'sendonce-3f3b5dee', 'MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEArwNd0SpB2AoanFQ4U5zgw+KxebPiiHCfSySFNXRzW3LxsMiNHoJWr+9NU205Uhn6KXPwPGL6NNEE/B90FCt9ZkPNK/Vx6XoZR+MxlcgSwd9TF8n4ZELgF4Tr6Kof8ekbHbI2gSI3T5sQaibO4bFDroYgYlbsRcJs1+31HTbISHzU7CK8Br/g/zz9Gn38tMeeAqtL9sPNP98Qo9CX/+aglVLD5xUJ1oCRiiF8n/ZCegbg8/oetT2wA9gD43CjP0Bg9IV2VKUU+xKDw5QqKFRAa2NLe5U+kDNdH3XqHXjbMkP0r3o9NYzNyejoTW+wTzPHcylYCUeEEYbmoY9TxVtPOQIDAQAB', '-----BEGIN PRIVATE KEY-----
MIIEvwIBADANBgkqhkiG9w0BAQEFAASCBKkwggSlAgEAAoIBAQCvA13RKkHYChqc
VDhTnODD4rF5s+KIcJ9LJIU1dHNbcvGwyI0eglav701TbTlSGfopc/A8Yvo00QT8
H3QUK31mQ80r9XHpehlH4zGVyBLB31MXyfhkQuAXhOvoqh/x6RsdsjaBIjdPmxBq
Js7hsUOuhiBiVuxFwmzX7fUdNshIfNTsIrwGv+D/PP0affy0x54Cq0v2w80/3xCj
0Jf/5qCVUsPnFQnWgJGKIXyf9kJ6BuDz+h61PbAD2APjcKM/QGD0hXZUpRT7EoPD
lCooVEBrY0t7lT6QM10fdeodeNsyQ/Svej01jM3J6OhNb7BPM8dzKVgJR4QRhuah
j1PFW085AgMBAAECggEASMrbKiTr1wo40D3dYbWV7ROsYqTVu48wSiZJ+5ZQZsBz
02ZO/9oRaULcxC7hUQs5+CTfTpaSYAZyDtWcR8lg8niP7VE8zHH68uIF3TkmyBl1
q6bXWAhSwaWJI7Ai8lDU9PCLaAGNxOAHn0c99DRxJLVn4c8qncdE0zkHotuGyVLk
jqBdFrZJ/WiK/HZLCCPodlMHXWMKUrfT8B0JKcOWEgJmaV5wCP9UkdV8/7C9MEMM
u2cvwiLpHyIOE2xLcqVq94EPiBwcfikAf29Rq6mm6btu+7wgcIqKQhxchlF1ma1c
h0iE9ys3JbXnLXvl5jGmLCc88CmfT02EnGAmwHfmwwKBgQD1e1pMmdKBhzNOgBt8
t7kidswFp+Y5unOXJZ7peAJ0qlbl2sNgijNE5km4T5dmpSTb5xas2tnSSv2aHu30
E6rqca1A9z8F0TTzO74tI6uIf1objQoVJoG4EbVZTpgvVPpiFyz/m6VYfhyaCtRZ
QzW8awqY/sTpIdjhdS0Q99LpzwKBgQC2gw4TjnYCSK9rso+L8dDAOYbpjZVTMPNe
e70JMbZB+4SayH/MXLEF6RwbLMPPTtNQBg6OIfwwr8/oHzhbHcUlxcX3CnJCBpTY
HRyiqrQfsMWYF5MGi4vHowGtFZ1ztMz7cOYiC2itsD2Kdg/+Z1f6XRFR9X3E0ZJw
ICKAGu1gdwKBgQCpk0SVlczs3VB78dMLHH8vZ5EYdxt61Wn0B3D3JofLv7+3mJ9O
mSlBdzOFtrWHmp0Tq1bmoWfG9TaquKL38H4o5c4hCqrmgdZqD+MXm4RrDk5Yqd1F
Lwx88v6rareGOtWb3RagnAxkTPnFD6YQ43TDa84uUhAEW/VOCXvQNOHl0QKBgQCT
4dDQC8iWxSpOS1qAfCk29+XW6/+obqtjTUO4ZW1WPWQOvpK+lgRh06YQZs8p9KbH
2oCErgjXsjz1ygYx3gdWOc/UAcTettJ34e7H5yUX4HXabI+W6A8UbYH4KuFvVXoZ
6jquLyxcP8c9n7gJ3NauaCaWkCGeDmlnLMKHpknctQKBgQCVQ1zbEYvXCBtrGTm7
0+B3CtOIUH+Kexn6/fB2RBf+JKuUv8PXb9dZqenXk9d6JueOlBZqp6IllD78W87d
+jmxVMhR/5g+uH9bwo5RfCMRMEdU7I2YKdwahaHWrrsGE4VoootuR7PSLg1dVHAX
Vy1K4oAAB9LoTeh/okvfCRTrjw==
-----END PRIVATE KEY-----
', NULL, NULL, '2027-01-02 12:40:12.161502+00'),
	('01a2d66a-3188-7000-8000-035ad57947d0', '01a2d66a-2b57-7000-8000-01679e4bc9e1', 'unverified.test', 'us-east-1', 'not_started', NULL, 'sendonce-46f6ed77', 'MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEAuMLluUq95kCdsqDgFPX0nwP0JgsyQRj7kMZO3lZwssAecN+cXHVkwKMfU6KF/YgzcLeHg0H00MfIApwsBzwkXnz6UbSFmrC+M5QtUknznzQJQP7BQOF7NUsnsFC+lFPNawiLRSvzyLyDWOulf9/cWboVn3b/sUBMoANni7AHhxN3EA0PdKclzO1bpQwPodhNKehB8ogzOa/WM0Jyszd9xC0Tn8LIbzp0hZLcVqCQQzLEcphXQUtxtEgNJ2VOeatR2iIA5LYmTIm0fdjYaqhw/THTjppWGQ0l07FL9YpHrp6tE/WImEjVbXW6Ntb0hQY7ODK4I2VqLejYvkEJ8y3x0QIDAQAB', '-----BEGIN PRIVATE KEY-----
MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC4wuW5Sr3mQJ2y
oOAU9fSfA/QmCzJBGPuQxk7eVnCywB5w35xcdWTAox9TooX9iDNwt4eDQfTQx8gC
nCwHPCRefPpRtIWasL4zlC1SSfOfNAlA/sFA4Xs1SyewUL6UU81rCItFK/PIvINY
66V/39xZuhWfdv+xQEygA2eLsAeHE3cQDQ90pyXM7VulDA+h2E0p6EHyiDM5r9Yz
QnKzN33ELROfwshvOnSFktxWoJBDMsRymFdBS3G0SA0nZU55q1HaIgDktiZMibR9
2NhqqHD9MdOOmlYZDSXTsUv1ikeunq0T9YiYSNVtdbo21vSFBjs4MrgjZWot6Ni+
QQnzLfHRAgMBAAECggEAAKeptW4ANXPND04aTz62M9ZZcCVV47TPRvqJ+ugo6PxM
+1LSmMIOhe+KF9N9mLoJ7yRKZ97k65TKtuYncozeNuLH5yBeAR/vY6rKvJYAJeRD
BGLGy/hkpbonCU0m+MsBgVev2TJcQE3ZRBhdP0Jbk0qZYyXihwYCo4ZRkJVimHIp
3QlRs77gUcQLaLF5ZrLyL89eBpJkPHJseNve+lSBUQqeDfq6k8wG21ULM4V1OhDG
QiWCxOOeHGgkzK3d27aN6anbZbZUAt1H6Oc4LnAejmeqdmuHt9F12VHqTeQMAvgP
6O0m1e6u7EVIX6duqnqdPNrjNeKogmJ5yN7jLjxDIQKBgQDdcoogwFaySehSe/R2
KX1ggT95trmjmAFd5Fe2YNRaTzUqQxKDJE4ooF4b6HT3ft0tNQ8jyEkxHP+Cp1fC
SxPwis3kW6j0/e0KeSxmIcKjAnq5hmbaeTRmyXvQqSmJN6EEde5RO2YnsTJ8AKEn
F1uyfDgd4CPcAZD7cgUYXhREYQKBgQDVlvlWWvgEDpFpmITvKd7xD1uefrRk+H3d
uM86jPKlOwzheQb84QUPGS1GzFm+WHps1T3PPEAH81xsqrVrCQOlqsUQi0hQkdqx
Hat1NebYE62JX5vPim/xxAMRT28+9rzGujK7BhW8LjohbH03G6yjE9w59A8wC7bK
hu5EgfKjcQKBgB2cIiIM9cqzHTBiSKbAF3ae8ZjZuOrJ+WzPinblbZ+Btc8n1sLY
SOcfwlWi+HjbasGPta2IK1k40mVq8M4W8dyZArzFEMtpZJeg6jHh07+uJjDGatxN
lpcj271j0Rz65jnNdwc/lQI7rE9uWh36/pTYDTzZapIRV4x3i3zdn4IhAoGBAJRS
1m2wmIEAuNxSrSYEtqxCVQZ4yL9BjO6XM1lenfY+TpCZYk/j14aHnliG+l9jxAim
ANlT5sdeqbVQytE8nkrCjz0Q7DP/RZYvm2y29Mrix2UZfvMeGOUUkGjJ9+AKqkd6
8FXOQPPASmABnebSEg3hcdLQ+GcOC28TSo1KjHwRAoGAHNClERIQ5fQg0c7BwwHZ
ST34mf+wk+LZnKwjJQ2IBSzENZjdjGCny0Ohfx8mSVQ8DvkFNRskXXYuQjlEgoBV
SCj6VJvsLB2Fhl0t0g3Sf3/QeBEGhaZMEz1tsK5IajBMwGYVsWGotaMV2aZ+jCBB
NhjDPYZx7bTjQtTKlOb8A/4=
-----END PRIVATE KEY-----
', NULL, NULL, '2027-01-02 12:40:13.448581+00');


INSERT INTO public.email_attachments VALUES
	('01a2d66a-426b-7000-8000-06e8da96ecf5', '01a2d66a-426b-7000-8000-03b542f58222', 'résumé.bin', NULL, NULL, '\x000102fdfeff', '2f63fd90-cf12-4e34-bc12-e2e226881ec4');


INSERT INTO public.email_templates VALUES
	('01a2d66a-319f-7000-8000-01467021ec14', '01a2d66a-2b57-7000-8000-01679e4bc9e1', 'Shipped', 'shipped', '{"from": null, "html": "<p>A draft about {{{PRODUCT}}}.</p>", "text": null, "replyTo": [], "subject": null, "variables": [{"key": "PRODUCT", "type": "string", "fallback": null, "createdAt": "2027-01-02T12:40:13.471Z", "updatedAt": "2027-01-02T12:40:13.471Z"}, {"key": "DAYS", "type": "number", "fallback": 3, "createdAt": "2027-01-02T12:40:13.471Z", "updatedAt": "2027-01-02T12:40:13.471Z"}]}', '01a2d66a-31ab-7000-8000-01ec9d60943a', '{"from": null, "html": "<p>Your {{{PRODUCT}}} arrives in {{{DAYS}}} days.</p>", "text": null, "replyTo": [], "subject": null, "variables": [{"key": "PRODUCT", "type": "string", "fallback": null, "createdAt": "2027-01-02T12:40:13.471Z", "updatedAt": "2027-01-02T12:40:13.471Z"}, {"key": "DAYS", "type": "number", "fallback": 3, "createdAt": "2027-01-02T12:40:13.471Z", "updatedAt": "2027-01-02T12:40:13.471Z"}]}', '01a2d66a-319f-7000-8000-0761b6ef4abb', '2027-01-02 12:40:13.477766+00', '2027-01-02 12:40:13.472678+00', '2027-01-02 12:40:13.481718+00');


INSERT INTO public.emails VALUES
	('01a2d66a-3f0a-7000-8000-021623536bb1', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-3f08-7000-8000-006c06e60770', 'email-sent', '<01a2d66a-3f0a-7000-8000-021623536bb1@example.test>', 'shop@example.test', '{sent@example.net}', 'Shop <shop@example.test>', '{sent@example.net}', '{}', '{}', '{}', 'sent', NULL, 'Grüße, sent', '{"X-Order": "1234"}', '[{"name": "order", "value": "1234"}]', NULL, NULL, 0, 11, false, NULL, '2027-01-02 12:40:16.909414+00', NULL),
	('01a2d66a-3fcd-7000-8000-003742b2faf2', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-3fca-7000-8000-02f11885502e', 'email-bounced', '<01a2d66a-3fcd-7000-8000-003742b2faf2@example.test>', 'shop@example.test', '{bounced@example.net}', 'Shop <shop@example.test>', '{bounced@example.net}', '{}', '{}', '{}', 'bounced', NULL, 'Grüße, bounced', NULL, NULL, NULL, NULL, 0, 14, false, NULL, '2027-01-02 12:40:17.102254+00', NULL),
	('01a2d66a-3ffe-7000-8000-00ac075f1cd1', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-3ff9-7000-8000-03562ed0642b', 'email-failed', '<01a2d66a-3ffe-7000-8000-00ac075f1cd1@example.test>', 'shop@example.test', '{failed@example.net}', 'Shop <shop@example.test>', '{failed@example.net}', '{}', '{}', '{}', 'failed', NULL, 'Grüße, failed', NULL, NULL, NULL, NULL, 0, 13, false, NULL, '2027-01-02 12:40:17.150405+00', NULL),
	('01a2d66a-4033-7000-8000-03d7e74b6a1d', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-4032-7000-8000-0299df815e1d', 'email-unknown', '<01a2d66a-4033-7000-8000-03d7e74b6a1d@example.test>', 'shop@example.test', '{unknown@example.net}', 'Shop <shop@example.test>', '{unknown@example.net}', '{}', '{}', '{}', 'unknown', NULL, 'Grüße, unknown', NULL, NULL, NULL, NULL, 0, 14, false, NULL, '2027-01-02 12:40:17.204355+00', NULL),
	('01a2d66a-405d-7000-8000-02a57af8a8b5', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-405c-7000-8000-02a32babc0c6', 'email-deferred', '<01a2d66a-405d-7000-8000-02a57af8a8b5@example.test>', 'shop@example.test', '{deferred@example.net,not-deferred@example.net}', 'Shop <shop@example.test>', '{deferred@example.net}', '{not-deferred@example.net}', '{}', '{}', 'deferred', NULL, 'Grüße, deferred', NULL, NULL, NULL, NULL, 0, 15, false, NULL, '2027-01-02 12:40:17.246006+00', NULL),
	('01a2d66a-40e8-7000-8000-075486c06ea6', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-40e8-7000-8000-003a288eb423', 'email-handing-over', '<01a2d66a-40e8-7000-8000-075486c06ea6@example.test>', 'shop@example.test', '{handing-over@example.net}', 'Shop <shop@example.test>', '{handing-over@example.net}', '{}', '{}', '{}', 'handing-over', NULL, 'Grüße, handing-over', NULL, NULL, NULL, NULL, 0, 19, false, NULL, '2027-01-02 12:40:17.385488+00', NULL),
	('01a2d66a-413a-7000-8000-037f4f743b96', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-4138-7000-8000-015b8ab75473', 'email-queued', '<01a2d66a-413a-7000-8000-037f4f743b96@example.test>', 'shop@example.test', '{queued@example.net,queued-bcc@example.net}', 'Shop <shop@example.test>', '{queued@example.net}', '{}', '{queued-bcc@example.net}', '{}', 'queued', '<p>Grüße, <b>queued</b></p>', 'Grüße, queued', NULL, NULL, NULL, NULL, 0, 40, false, NULL, '2027-01-02 12:40:17.467425+00', NULL),
	('01a2d66a-4146-7000-8000-0129c4a79f8e', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-4143-7000-8000-002b60c59a1a', 'email-scheduled', '<01a2d66a-4146-7000-8000-0129c4a79f8e@example.test>', 'shop@example.test', '{scheduled@example.net}', 'Shop <shop@example.test>', '{scheduled@example.net}', '{}', '{}', '{}', 'scheduled', NULL, 'Grüße, scheduled', NULL, NULL, NULL, NULL, 0, 16, false, '2027-01-04 12:40:17.478+00', '2027-01-02 12:40:17.729864+00', NULL),
	('01a2d66a-424b-7000-8000-06e0be050149', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-424b-7000-8000-035864caa566', 'email-canceled', '<01a2d66a-424b-7000-8000-06e0be050149@example.test>', 'shop@example.test', '{canceled@example.net}', 'Shop <shop@example.test>', '{canceled@example.net}', '{}', '{}', '{}', 'canceled', NULL, 'Grüße, canceled', NULL, NULL, NULL, NULL, 0, 15, false, NULL, '2027-01-02 12:40:17.740345+00', NULL),
	('01a2d66a-4261-7000-8000-01f6c79ef6e6', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-4260-7000-8000-00e2a3dac70d', 'email-suppressed', '<01a2d66a-4261-7000-8000-01f6c79ef6e6@example.test>', 'shop@example.test', '{suppressed@example.net}', 'Shop <shop@example.test>', '{suppressed@example.net}', '{}', '{}', '{}', 'suppressed', NULL, 'Grüße, suppressed', NULL, NULL, NULL, NULL, 0, 17, false, NULL, '2027-01-02 12:40:17.761454+00', NULL),
	('01a2d66a-426b-7000-8000-03b542f58222', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-4268-7000-8000-00154b0bb65e', 'email-attachment', '<01a2d66a-426b-7000-8000-03b542f58222@example.test>', 'shop@example.test', '{attachment@example.net}', 'Shop <shop@example.test>', '{attachment@example.net}', '{}', '{}', '{}', 'attachment', NULL, 'Grüße, attachment', NULL, NULL, NULL, NULL, 1, 23, false, NULL, '2027-01-02 12:40:17.7722+00', NULL),
	('01a2d66a-4279-7000-8000-00afddf233db', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-4277-7000-8000-007140828047', 'email-templated', '<01a2d66a-4279-7000-8000-00afddf233db@example.test>', 'shop@example.test', '{templated@example.net}', 'Shop <shop@example.test>', '{templated@example.net}', '{}', '{}', '{}', 'templated', '<p>Your kettle arrives in 3 days.</p>', NULL, NULL, NULL, '01a2d66a-319f-7000-8000-01467021ec14', NULL, 0, 37, false, NULL, '2027-01-02 12:40:17.786001+00', NULL),
	('01a2d66a-4280-7000-8000-00ea851db3da', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-427f-7000-8000-02b5d87e35fa', 'batch', '<01a2d66a-4280-7000-8000-00ea851db3da@example.test>', 'shop@example.test', '{batch-1@example.net}', 'Shop <shop@example.test>', '{batch-1@example.net}', '{}', '{}', '{}', 'batch-1', NULL, 'Grüße, batch-1', NULL, NULL, NULL, NULL, 0, 14, false, NULL, '2027-01-02 12:40:17.792874+00', NULL),
	('01a2d66a-4280-7000-8000-0578b61c380f', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-427f-7000-8000-02b5d87e35fa', 'batch', '<01a2d66a-4280-7000-8000-0578b61c380f@example.test>', 'shop@example.test', '{batch-2@example.net}', 'Shop <shop@example.test>', '{batch-2@example.net}', '{}', '{}', '{}', 'batch-2', NULL, 'Grüße, batch-2', NULL, NULL, NULL, NULL, 0, 14, false, NULL, '2027-01-02 12:40:17.792874+00', NULL),
	('01a2d66a-4323-7000-8000-01737e4111c6', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-4322-7000-8000-02c3ff22ff49', 'submitted', '<4d63a927-541b-a7bf-cefc-954ed7223679@example.test>', 'shop@example.test', '{submitted@example.net}', 'Shop <shop@example.test>', '{submitted@example.net}', '{}', '{}', '{}', 'submitted', NULL, 'Grüße, submitted
', NULL, NULL, NULL, '\x46726f6d3a2053686f70203c73686f70406578616d706c652e746573743e0d0a546f3a207375626d6974746564406578616d706c652e6e65740d0a5375626a6563743a207375626d69747465640d0a4d6573736167652d49443a203c34643633613932372d353431622d613762662d636566632d393534656437323233363739406578616d706c652e746573743e0d0a436f6e74656e742d5472616e736665722d456e636f64696e673a2071756f7465642d7072696e7461626c650d0a446174653a205361742c203032204a616e20323032372031323a34303a3137202b303030300d0a4d494d452d56657273696f6e3a20312e300d0a436f6e74656e742d547970653a20746578742f706c61696e3b20636861727365743d7574662d380d0a0d0a47723d43333d42433d43333d3946652c207375626d69747465640d0a', 0, 335, false, NULL, '2027-01-02 12:40:17.960375+00', NULL);


INSERT INTO public.handovers VALUES
	('01a2d66a-34a7-71eb-81bd-346709000001', 'print', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-349b-7000-8000-029ca59654b9', 'queued', 0, '2027-01-02 13:40:14.28152+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', '2027-01-02 12:40:14.240752+00'),
	('01a2d66a-34a7-71eb-81bd-346709000000', 'print', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-349b-7000-8000-029ca59654b9', 'sent', 1, '2027-01-02 12:40:14.240752+00', NULL, NULL, NULL, '{"at": 1798893616876, "carrier": "folder", "through": "01a2d66a-34a8-720d-b68d-f232b4000004", "evidence": {"staged": "01a2d66a-34a7-71eb-81bd-346709000000.3df5cdd7-a98b-48fe-ba4a-9af2bbe6533b", "identity": "fcd93e43-4a94-4e1e-ad15-f10f95ebfa98"}}', NULL, '[]', 'Published as 01a2d66a-34a7-71eb-81bd-346709000000.pdf', '[{"at": "2027-01-02T12:40:16.886905+00:00", "state": "sent", "detail": "Published as 01a2d66a-34a7-71eb-81bd-346709000000.pdf", "attempt": 1}]', '2027-01-02 12:40:16.886905+00'),
	('01a2d66a-3f0a-7000-8000-021623536bb1', 'email', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-2b57-7000-8000-01679e4bc9e1', 'sent', 1, '2027-01-02 12:40:16.909414+00', NULL, NULL, NULL, '{"relay": "127.0.0.1:34635", "recipients": ["sent@example.net"]}', NULL, '{"results": {"sent@example.net": {"reply": "250 OK: message queued", "status": "sent"}}}', '250 OK: message queued', '[{"at": "2027-01-02T12:40:17.065559+00:00", "state": "sent", "detail": "250 OK: message queued", "attempt": 1}]', '2027-01-02 12:40:17.065559+00'),
	('01a2d66a-3fad-7000-8000-0379cbe65235', 'webhook', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-2b95-7000-8000-02368eb285c5', 'sent', 1, '2027-01-02 12:40:17.065559+00', NULL, NULL, NULL, NULL, NULL, NULL, 'The endpoint answered 200', '[{"at": "2027-01-02T12:40:17.104184+00:00", "state": "sent", "detail": "The endpoint answered 200", "attempt": 1}]', '2027-01-02 12:40:17.104184+00'),
	('01a2d66a-3fcd-7000-8000-003742b2faf2', 'email', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-2b57-7000-8000-01679e4bc9e1', 'failed', 1, '2027-01-02 12:40:17.102254+00', NULL, NULL, NULL, NULL, NULL, '{"results": {"bounced@example.net": {"reply": "550 No such user", "status": "bounced"}}}', '550 No such user', '[{"at": "2027-01-02T12:40:17.123326+00:00", "state": "failed", "detail": "550 No such user", "attempt": 1}]', '2027-01-02 12:40:17.123326+00'),
	('01a2d66a-3fe8-7000-8000-00694bb37114', 'webhook', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-2b95-7000-8000-02368eb285c5', 'sent', 1, '2027-01-02 12:40:17.123326+00', NULL, NULL, NULL, NULL, NULL, NULL, 'The endpoint answered 200', '[{"at": "2027-01-02T12:40:17.140715+00:00", "state": "sent", "detail": "The endpoint answered 200", "attempt": 1}]', '2027-01-02 12:40:17.140715+00'),
	('01a2d66a-3ffe-7000-8000-00ac075f1cd1', 'email', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-2b57-7000-8000-01679e4bc9e1', 'failed', 1, '2027-01-02 12:40:17.150405+00', NULL, NULL, NULL, '{"relay": "127.0.0.1:34635", "recipients": ["failed@example.net"]}', NULL, '{"results": {"failed@example.net": {"reply": "554 Refused", "status": "failed"}}}', '554 Refused', '[{"at": "2027-01-02T12:40:17.166227+00:00", "state": "failed", "detail": "554 Refused", "attempt": 1}]', '2027-01-02 12:40:17.166227+00'),
	('01a2d66a-4033-7000-8000-03d7e74b6a1d', 'email', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-2b57-7000-8000-01679e4bc9e1', 'unknown', 1, '2027-01-02 12:40:17.204355+00', NULL, NULL, NULL, '{"relay": "127.0.0.1:34635", "recipients": ["unknown@example.net"]}', NULL, '{"results": {"unknown@example.net": {"reply": "The relay had the whole message and gave no answer: Connection closed unexpectedly", "status": "unknown"}}}', 'The relay had the whole message and gave no answer: Connection closed unexpectedly', '[{"at": "2027-01-02T12:40:17.221806+00:00", "state": "unknown", "detail": "The relay had the whole message and gave no answer: Connection closed unexpectedly", "attempt": 1}]', '2027-01-02 12:40:17.221806+00'),
	('01a2d66a-4047-7000-8000-00a3a139d58f', 'webhook', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-2b95-7000-8000-02368eb285c5', 'queued', 1, '2027-01-02 12:40:19.415601+00', NULL, NULL, NULL, NULL, NULL, '{"failures": 1}', 'The endpoint answered 503', '[{"at": "2027-01-02T12:40:17.232656+00:00", "state": "queued", "detail": "The endpoint answered 503", "attempt": 1}]', '2027-01-02 12:40:17.232656+00'),
	('01a2d66a-405d-7000-8000-02a57af8a8b5', 'email', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-2b57-7000-8000-01679e4bc9e1', 'queued', 1, '2027-01-02 12:40:19.133405+00', NULL, NULL, NULL, NULL, NULL, '{"results": {"deferred@example.net": {"reply": "451 Busy", "status": "deferred"}, "not-deferred@example.net": {"reply": "250 OK: message queued", "status": "sent"}}, "deferrals": 1, "firstDeferredAt": 1798893617362}', '250 OK: message queued', '[{"at": "2027-01-02T12:40:17.363335+00:00", "state": "queued", "detail": "250 OK: message queued", "attempt": 1}]', '2027-01-02 12:40:17.363335+00'),
	('01a2d66a-40d5-7000-8000-028d2614f6ae', 'webhook', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-2b95-7000-8000-02368eb285c5', 'queued', 1, '2027-01-02 12:40:19.493726+00', NULL, NULL, NULL, NULL, NULL, '{"failures": 1}', 'The endpoint answered 503', '[{"at": "2027-01-02T12:40:17.373972+00:00", "state": "queued", "detail": "The endpoint answered 503", "attempt": 1}]', '2027-01-02 12:40:17.373972+00'),
	('01a2d66a-40e8-7000-8000-075486c06ea6', 'email', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-2b57-7000-8000-01679e4bc9e1', 'handing_over', 1, '2027-01-02 12:40:17.385488+00', NULL, 'a69985c8-6fb2-4e2e-87e4-f19bf293ad08', '2027-01-02 12:40:32.404587+00', '{"relay": "127.0.0.1:34635", "recipients": ["handing-over@example.net"]}', 'a69985c8-6fb2-4e2e-87e4-f19bf293ad08', '{"results": {}}', NULL, '[]', '2027-01-02 12:40:17.404587+00'),
	('01a2d66a-413a-7000-8000-037f4f743b96', 'email', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-2b57-7000-8000-01679e4bc9e1', 'queued', 0, '2027-01-02 12:40:17.467425+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', '2027-01-02 12:40:17.467425+00'),
	('01a2d66a-4146-7000-8000-0129c4a79f8e', 'email', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-2b57-7000-8000-01679e4bc9e1', 'queued', 0, '2027-01-04 12:40:17.478+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', '2027-01-02 12:40:17.729864+00'),
	('01a2d66a-424b-7000-8000-06e0be050149', 'email', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-2b57-7000-8000-01679e4bc9e1', 'canceled', 0, '2027-01-02 12:40:17.740345+00', NULL, NULL, NULL, NULL, NULL, NULL, 'Canceled', '[{"at": "2027-01-02T12:40:17.752218+00:00", "state": "canceled", "detail": "Canceled", "attempt": 0}]', '2027-01-02 12:40:17.752218+00'),
	('01a2d66a-4261-7000-8000-01f6c79ef6e6', 'email', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-2b57-7000-8000-01679e4bc9e1', 'queued', 0, '2027-01-02 12:40:17.761454+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', '2027-01-02 12:40:17.761454+00'),
	('01a2d66a-426b-7000-8000-03b542f58222', 'email', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-2b57-7000-8000-01679e4bc9e1', 'queued', 0, '2027-01-02 12:40:17.7722+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', '2027-01-02 12:40:17.7722+00'),
	('01a2d66a-4279-7000-8000-00afddf233db', 'email', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-2b57-7000-8000-01679e4bc9e1', 'queued', 0, '2027-01-02 12:40:17.786001+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', '2027-01-02 12:40:17.786001+00'),
	('01a2d66a-4280-7000-8000-00ea851db3da', 'email', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-2b57-7000-8000-01679e4bc9e1', 'queued', 0, '2027-01-02 12:40:17.792874+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', '2027-01-02 12:40:17.792874+00'),
	('01a2d66a-4280-7000-8000-0578b61c380f', 'email', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-2b57-7000-8000-01679e4bc9e1', 'queued', 0, '2027-01-02 12:40:17.792874+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', '2027-01-02 12:40:17.792874+00'),
	('01a2d66a-4323-7000-8000-01737e4111c6', 'email', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-2b57-7000-8000-01679e4bc9e1', 'queued', 0, '2027-01-02 12:40:17.960375+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', '2027-01-02 12:40:17.960375+00'),
	('01a2d66a-433c-718f-8e3a-cf59c9000000', 'print', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-432d-7000-8000-0222fc15ecbf', 'queued', 0, '2027-01-02 12:40:17.973482+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', '2027-01-02 12:40:17.973482+00'),
	('01a2d66a-4359-7244-be2c-16e540000000', 'print', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-434f-7000-8000-0167baa00b6c', 'queued', 0, '2027-01-02 12:40:18.002073+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', '2027-01-02 12:40:18.002073+00');


INSERT INTO public.idempotency_keys VALUES
	('01a2d66a-2b57-7000-8000-01679e4bc9e1', 'POST /api/v1/campaigns', 'campaign-halfPrinted', '35yqJqRALfZf2wS8tROJLS0s4RNIQm/QLSZqZFtO/MU=', '01a2d66a-349b-7000-8000-07602c2e8ee5', '{01a2d66a-349b-7000-8000-029ca59654b9}', NULL, '2027-01-02 12:40:14.240752+00', NULL),
	('01a2d66a-2b57-7000-8000-01679e4bc9e1', 'POST /emails', 'email-sent', 'WS6p5FUoLVvEj27+XAcW4hPbGKluxdurnoNHCQVxGqU=', '01a2d66a-3f08-7000-8000-006c06e60770', '{01a2d66a-3f0a-7000-8000-021623536bb1}', '{"object":"email","id":"01a2d66a-3f0a-7000-8000-021623536bb1"}', '2027-01-02 12:40:16.909414+00', '2027-01-03 12:40:16.909414+00'),
	('01a2d66a-2b57-7000-8000-01679e4bc9e1', 'POST /emails', 'email-bounced', 'tuoJ9YWPOeWVYp3sGJlIcxAEpy9A/jS5N0UmozaI5Gk=', '01a2d66a-3fca-7000-8000-02f11885502e', '{01a2d66a-3fcd-7000-8000-003742b2faf2}', '{"object":"email","id":"01a2d66a-3fcd-7000-8000-003742b2faf2"}', '2027-01-02 12:40:17.102254+00', '2027-01-03 12:40:17.102254+00'),
	('01a2d66a-2b57-7000-8000-01679e4bc9e1', 'POST /emails', 'email-failed', 'Z0GTbTKWm2wyp1zE4/D4sdZDYLFlp1I+Ae1NBg5AVHg=', '01a2d66a-3ff9-7000-8000-03562ed0642b', '{01a2d66a-3ffe-7000-8000-00ac075f1cd1}', '{"object":"email","id":"01a2d66a-3ffe-7000-8000-00ac075f1cd1"}', '2027-01-02 12:40:17.150405+00', '2027-01-03 12:40:17.150405+00'),
	('01a2d66a-2b57-7000-8000-01679e4bc9e1', 'POST /emails', 'email-unknown', 'EjsTbM58GxaYPORT1kmKG+OjQS4RxXUp0Ou4T/7OOjc=', '01a2d66a-4032-7000-8000-0299df815e1d', '{01a2d66a-4033-7000-8000-03d7e74b6a1d}', '{"object":"email","id":"01a2d66a-4033-7000-8000-03d7e74b6a1d"}', '2027-01-02 12:40:17.204355+00', '2027-01-03 12:40:17.204355+00'),
	('01a2d66a-2b57-7000-8000-01679e4bc9e1', 'POST /emails', 'email-deferred', 'XBUCAMlre3rpCIXYmbrfydqufROxK+lSr7X0JP9WaFc=', '01a2d66a-405c-7000-8000-02a32babc0c6', '{01a2d66a-405d-7000-8000-02a57af8a8b5}', '{"object":"email","id":"01a2d66a-405d-7000-8000-02a57af8a8b5"}', '2027-01-02 12:40:17.246006+00', '2027-01-03 12:40:17.246006+00'),
	('01a2d66a-2b57-7000-8000-01679e4bc9e1', 'POST /emails', 'email-handing-over', 'PbPkrcC/1A76ji1IP7izVxZqpxaq6EfDGhuktv3r5YM=', '01a2d66a-40e8-7000-8000-003a288eb423', '{01a2d66a-40e8-7000-8000-075486c06ea6}', '{"object":"email","id":"01a2d66a-40e8-7000-8000-075486c06ea6"}', '2027-01-02 12:40:17.385488+00', '2027-01-03 12:40:17.385488+00'),
	('01a2d66a-2b57-7000-8000-01679e4bc9e1', 'POST /emails', 'email-queued', 'QbH6nDLQMbwcW9xZNXMD3MV2SQx8dzFfV5HHP52dsag=', '01a2d66a-4138-7000-8000-015b8ab75473', '{01a2d66a-413a-7000-8000-037f4f743b96}', '{"object":"email","id":"01a2d66a-413a-7000-8000-037f4f743b96"}', '2027-01-02 12:40:17.467425+00', '2027-01-03 12:40:17.467425+00'),
	('01a2d66a-2b57-7000-8000-01679e4bc9e1', 'POST /emails', 'email-scheduled', 'Vti/NeKMPPBQh+oDapvK8lfWxwkjOyacL/KAx92zeYg=', '01a2d66a-4143-7000-8000-002b60c59a1a', '{01a2d66a-4146-7000-8000-0129c4a79f8e}', '{"object":"email","id":"01a2d66a-4146-7000-8000-0129c4a79f8e"}', '2027-01-02 12:40:17.729864+00', '2027-01-03 12:40:17.729864+00'),
	('01a2d66a-2b57-7000-8000-01679e4bc9e1', 'POST /emails', 'email-canceled', 'XeUy8XQhvBHp8qBoRtAhyfUcMyfLvF5EhqlVhQW/GLs=', '01a2d66a-424b-7000-8000-035864caa566', '{01a2d66a-424b-7000-8000-06e0be050149}', '{"object":"email","id":"01a2d66a-424b-7000-8000-06e0be050149"}', '2027-01-02 12:40:17.740345+00', '2027-01-03 12:40:17.740345+00'),
	('01a2d66a-2b57-7000-8000-01679e4bc9e1', 'POST /emails', 'email-suppressed', '3jOTAbAsfdKBTmVviVmMQjczR5uYk1LVVK4dvCWfC+c=', '01a2d66a-4260-7000-8000-00e2a3dac70d', '{01a2d66a-4261-7000-8000-01f6c79ef6e6}', '{"object":"email","id":"01a2d66a-4261-7000-8000-01f6c79ef6e6"}', '2027-01-02 12:40:17.761454+00', '2027-01-03 12:40:17.761454+00'),
	('01a2d66a-2b57-7000-8000-01679e4bc9e1', 'POST /emails', 'email-attachment', 'ND2/4k0LhruoYDQmMJrdhRBJOGuZ6qKbDTZnGRPgJdo=', '01a2d66a-4268-7000-8000-00154b0bb65e', '{01a2d66a-426b-7000-8000-03b542f58222}', '{"object":"email","id":"01a2d66a-426b-7000-8000-03b542f58222"}', '2027-01-02 12:40:17.7722+00', '2027-01-03 12:40:17.7722+00'),
	('01a2d66a-2b57-7000-8000-01679e4bc9e1', 'POST /emails', 'email-templated', 'gFNH8f37wTVyeQyQdYi99pFpucZwKFnfBCAYvgKEVK4=', '01a2d66a-4277-7000-8000-007140828047', '{01a2d66a-4279-7000-8000-00afddf233db}', '{"object":"email","id":"01a2d66a-4279-7000-8000-00afddf233db"}', '2027-01-02 12:40:17.786001+00', '2027-01-03 12:40:17.786001+00'),
	('01a2d66a-2b57-7000-8000-01679e4bc9e1', 'POST /emails/batch', 'batch', 'jf5CO9YVpLALWwreFuxeB+5c5Vdc9XAn94NrXdl17K8=', '01a2d66a-427f-7000-8000-02b5d87e35fa', '{01a2d66a-4280-7000-8000-00ea851db3da,01a2d66a-4280-7000-8000-0578b61c380f}', '{"data":[{"id":"01a2d66a-4280-7000-8000-00ea851db3da"},{"id":"01a2d66a-4280-7000-8000-0578b61c380f"}]}', '2027-01-02 12:40:17.792874+00', '2027-01-03 12:40:17.792874+00'),
	('01a2d66a-2b57-7000-8000-01679e4bc9e1', 'POST /emails', 'submitted', 'rcv7DRjLfkAvKi0gp9XjXzOXXU+YjQxdQe2qtSKhFc4=', '01a2d66a-4322-7000-8000-02c3ff22ff49', '{01a2d66a-4323-7000-8000-01737e4111c6}', '{"object":"email","id":"01a2d66a-4323-7000-8000-01737e4111c6"}', '2027-01-02 12:40:17.960375+00', '2027-01-03 12:40:17.960375+00'),
	('01a2d66a-2b57-7000-8000-01679e4bc9e1', 'POST /api/v1/campaigns', 'campaign-fromCsv', '0BYDSFFdhYZZWlkwLj2ZmKFW0t+CvzVTc9RPffJoYME=', '01a2d66a-432d-7000-8000-079ac02be5ec', '{01a2d66a-432d-7000-8000-0222fc15ecbf}', NULL, '2027-01-02 12:40:17.973482+00', NULL),
	('01a2d66a-2b57-7000-8000-01679e4bc9e1', 'POST /api/v1/campaigns', 'campaign-fromXlsx', 'g5TMAdcIuzD7xYtqsGKsdwJOMx794Dd911VTrrfXmaw=', '01a2d66a-434f-7000-8000-05f8893cd468', '{01a2d66a-434f-7000-8000-0167baa00b6c}', NULL, '2027-01-02 12:40:18.002073+00', NULL);


INSERT INTO public.imports VALUES
	('01a2d66a-3433-7000-8000-030de9261f90', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-3427-7000-8000-020e8fdae8bf', 'members.csv', '{Name,Address,City,State,ZIP,Renews,Amount,Member,Code}', 6, 5, 0, 1, 1, '2027-01-02 12:40:14.153+00', NULL),
	('01a2d66a-345a-7000-8000-014bcffa887a', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-3452-7000-8000-010a7d50872c', 'members.xlsx', '{Name,Address,City,State,ZIP,Renews,Amount,Member,Balance,Discount}', 2, 2, 0, 0, 2, '2027-01-02 12:40:14.194+00', NULL),
	('01a2d66a-34a3-7000-8000-015d947f63ce', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-34a2-7000-8000-02b13d090b66', NULL, '{name,company,addressLine1,addressLine2,city,state,postalCode,country,fields}', 8, 8, 0, 0, 0, '2027-01-02 12:40:14.245+00', NULL);


INSERT INTO public.letter_assets VALUES
	('01a2d66a-3332-7000-8000-02dd7ce8391e', '01a2d66a-2b57-7000-8000-01679e4bc9e1', 'image', 'logo.png', '\x89504e470d0a1a0a0000000d4948445200000008000000080103000000fec12cc800000006504c5445000000000000a567b9cf0000000274524e5300ff5b9122b50000000c4944415478da63f8cf8002013fd007f9672d49a10000000049454e44ae426082', 8, 8, 1, '2027-01-02 12:40:13.874+00', NULL),
	('01a2d66a-3416-7000-8000-0234ae771d42', '01a2d66a-2b57-7000-8000-01679e4bc9e1', 'letterhead', 'letterhead', '\x255044462d312e370a25808080800a0a312030206f626a0a3c3c0a20202f54797065202f50616765730a20202f436f756e7420310a20202f4b696473205b3134203020525d0a3e3e0a656e646f626a0a0a322030206f626a0a3c3c0a20202f54797065202f53747275637454726565526f6f740a20202f526f6c654d6170203c3c0a202020202f4461746574696d65202f5370616e0a202020202f5465726d73202f506172740a202020202f5469746c65202f500a202020202f5374726f6e67202f5370616e0a202020202f456d202f5370616e0a20203e3e0a20202f4b205b34203020525d0a20202f506172656e7454726565203c3c0a202020202f4e756d73205b302033203020525d0a20203e3e0a20202f506172656e74547265654e6578744b657920310a3e3e0a656e646f626a0a0a332030206f626a0a5b35203020525d0a656e646f626a0a0a342030206f626a0a3c3c0a20202f54797065202f537472756374456c656d0a20202f53202f446f63756d656e740a20202f502032203020520a20202f4b205b35203020525d0a3e3e0a656e646f626a0a0a352030206f626a0a3c3c0a20202f54797065202f537472756374456c656d0a20202f53202f500a20202f502034203020520a20202f4b205b305d0a20202f5067203134203020520a3e3e0a656e646f626a0a0a362030206f626a0a3c3c0a20202f54797065202f466f6e740a20202f53756274797065202f54797065300a20202f42617365466f6e74202f504e494a5a552b4c6962657274696e757353657269662d526567756c61722d4964656e746974792d480a20202f456e636f64696e67202f4964656e746974792d480a20202f44657363656e64616e74466f6e7473205b37203020525d0a20202f546f556e69636f6465203130203020520a3e3e0a656e646f626a0a0a372030206f626a0a3c3c0a20202f54797065202f466f6e740a20202f53756274797065202f434944466f6e7454797065300a20202f42617365466f6e74202f504e494a5a552b4c6962657274696e757353657269662d526567756c61720a20202f43494453797374656d496e666f203c3c0a202020202f5265676973747279202841646f6265290a202020202f4f72646572696e6720284964656e74697479290a202020202f537570706c656d656e7420300a20203e3e0a20202f466f6e7444657363726970746f722039203020520a20202f445720300a20202f57205b302030203530302031203120353537203220322033393020332033203331362034203420323230203520352032353020362038203436355d0a3e3e0a656e646f626a0a0a382030206f626a0a3c3c0a20202f4c656e6774682031300a20202f46696c746572202f466c6174654465636f64650a3e3e0a73747265616d0a789cfbdf0000028001800a656e6473747265616d0a656e646f626a0a0a392030206f626a0a3c3c0a20202f54797065202f466f6e7444657363726970746f720a20202f466f6e744e616d65202f504e494a5a552b4c6962657274696e757353657269662d526567756c61720a20202f466c616773203133313037380a20202f466f6e7442426f78205b30202d313220353238203639385d0a20202f4974616c6963416e676c6520300a20202f417363656e74203839340a20202f44657363656e74202d3234360a20202f436170486569676874203635380a20202f5374656d562039352e340a20202f4349445365742038203020520a20202f466f6e7446696c6533203131203020520a3e3e0a656e646f626a0a0a31302030206f626a0a3c3c0a20202f4c656e677468203731370a20202f54797065202f434d61700a20202f574d6f646520300a3e3e0a73747265616d0a252150532d41646f62652d332e30205265736f757263652d434d61700a2525446f63756d656e744e65656465645265736f75726365733a2070726f6373657420434944496e69740a2525496e636c7564655265736f757263653a2070726f6373657420434944496e69740a2525426567696e5265736f757263653a20434d617020437573746f6d0a25255469746c653a2028437573746f6d2041646f6265204964656e746974792030290a252556657273696f6e3a20310a2525456e64436f6d6d656e74730a2f434944496e6974202f50726f635365742066696e647265736f7572636520626567696e0a3132206469637420626567696e0a626567696e636d61700a2f43494453797374656d496e666f203320646963742064757020626567696e0a202020202f5265676973747279202841646f626529206465660a202020202f4f72646572696e6720284964656e7469747929206465660a202020202f537570706c656d656e742030206465660a656e64206465660a2f434d61704e616d65202f437573746f6d206465660a2f434d617056657273696f6e2031206465660a2f434d6170547970652030206465660a2f574d6f64652030206465660a3120626567696e636f6465737061636572616e67650a3c303030303e203c464646463e0a656e64636f6465737061636572616e67650a3820626567696e6266636861720a3c303030313e203c303034353e0a3c303030323e203c303037333e0a3c303030333e203c303037343e0a3c303030343e203c303032453e0a3c303030353e203c303032303e0a3c303030363e203c303033313e0a3c303030373e203c303033393e0a3c303030383e203c303033303e0a656e646266636861720a656e64636d61700a434d61704e616d652063757272656e7464696374202f434d617020646566696e657265736f7572636520706f700a656e640a656e640a2525456e645265736f757263650a2525454f460a656e6473747265616d0a656e646f626a0a0a31312030206f626a0a3c3c0a20202f4c656e67746820313130360a20202f46696c746572202f466c6174654465636f64650a20202f53756274797065202f434944466f6e745479706530430a3e3e0a73747265616d0a789c4d517d4c1b7518be6ba13d58ad4a7771ebc15d354ca70913ab23ec1f08cecd2d4c250a7ec0e2e4a38332d6423fe8688452d8956befda72a5e563200c3aca474ac1c2868c1503631f9899458d88251242ccd42d4e335d7e370f32533599ff3ceff33e4ff2e679f2c2505c1c04c3f08e23ea1295cea0d618f5efa874eae3696fabca8d55c5ba987790c3b8645a82732912084f84089afe1725e2e49fea796ff20eecaf07f1291004451e4f812038f1c914087af850f24c4cba27498d8ddb925d90108645d2dc9c326d89ea70994a63501beaf66babeb74eaf20a83e21153a6bfa44c53a62b5f51e457a8148f6229f274da4a55a941916334546875fa3d10248060486ce9e0723a3fe900db7da1ce119f886f6a17e389c2f68792045ab26d3c31ba2dea913cc6cda142088620084a8835daced034132b10cbb63b060b495042ecdc1bf013f0a060a72043b04fd029d8121615d011ee9739988e70a911211dc7510fdedca444ab5bc928c8021e90c57be237455c048d313eb60133f0fce3c56fb68af9a3e07394cf026c3cf8592475d16130f1e94d93df04f227dda6a43fd765513006b6d074704834ddd1378f2f8b96bb4b0ff6131df676a7af15912ddba63ebe636f439c0e86c265b72973b3438ff16da293790c534a90245dcb92c857548f2d53beb94b9c69b61da0f0ff5466e21a13c4c009d1ecaa9d26ba2267be6c9bb3b216670385ec3755e465633c222aaeefbe48809a5be27597e14317c192676996451c838ea131f91033c6f8715994646b699244f229aa210393f299d6a0bd967b21489b9216fce6afc1d3dfc92a67018eba0b5d478be54e9f8f69c564a31e96b67b88d38140cb0476f95ee0eecdc2c9d7cf11b2c05b03a56716e453e30363fd579a333a7196ec63581691b5bbc69d134c1091055aab8abadec3720e15e5be1aac5a3941aca97b6b3f921716d51ec765a365c6ce762b611c689c26cf21b24a923de5204944ca375917c0af6190ea857f8c0a2f7039687d8ba5996810db18871bbfcacf8b5e1bd5cecc44faa7c3b8dd47b2560631d59c6caec1aac9912502b07f887d5d6e2fd12776534e1bce4bc2a21bee491a672997ada5a9c5d6843792565b0385585aacd4698bcbc30be5527ec37a1f5ebc2f5cbc806afcfae161bf7f7858efd768f47a0d2ee517a54a7b90fbd60483f2152198025214fc26bec65c7776e2ad76ba05cf57bfab7bb9c4d9e8b67a49a477a69fedc57a5c7a35c147c599d5ff7be225669c999ff53b22925496a5cf922c72c0656e5d934b95de5ae00881ab2138b206cad784601578d1eaf4dc67f99d1f201677539b0dff7d64e9fce51bc8d237a3b7a272708c174f66f14f15f0b2bd7b67b240f260b8ad6b04f78ea3c6ca4a87197bde78270204e72397be5854f3d9467b35a921a44a6b88bb1882c31b40b52104a7ace80a48f81e58eeead78f5d214235c52305d8ee343e912f54049f5bc827b44363f561cccdfd80f674938d1dc4684d209b97cb5fa48ed4bf8fef331636d5617bac207b0338aecf7c4648ff06540b00300a656e6473747265616d0a656e646f626a0a0a31322030206f626a0a5b2f4943434261736564203133203020525d0a656e646f626a0a0a31332030206f626a0a3c3c0a20202f4c656e677468203235380a20202f4e20310a20202f52616e6765205b3020315d0a20202f46696c746572202f466c6174654465636f64650a3e3e0a73747265616d0a789c758fb14ac35018464f8cb555aa0e76ac10449c14441f40a4605d5cda0a46a7eb4d6b8a4988b991529f427c031deaea26d8a58e6e82e0a48bb8ba28b848b972eb54c5b3fccb39f07f60f9810cd5a803619426e5cababbe3ee3ad9176c0a8c33c5ac902adeaa6ed400946829992601437c3e6299fbb0e48bc8ebdeece7ba9dabe9bb93e6f541e7ed76d8fd43c6ab2b09f48079192729f00accb5d238052b0714a42f3cb08ac0e261ad52026b1370c2e0d8b406f341be1e6d5701d31451944968ffe38c0d9c122596c16cfebd453556577eaafc1a649eb5fe5880ec29f4cfb4fe3ad7ba7f01f613f48e629188816b03238d26bc5fc2a40b33f730b1f70dd81e49ec0a656e6473747265616d0a656e646f626a0a0a31342030206f626a0a3c3c0a20202f54797065202f506167650a20202f5265736f7572636573203c3c0a202020202f50726f63536574205b2f504446202f54657874202f496d61676543202f496d616765425d0a202020202f436f6c6f725370616365203c3c0a2020202020202f6330203132203020520a202020203e3e0a202020202f466f6e74203c3c0a2020202020202f66302036203020520a202020203e3e0a20203e3e0a20202f4d65646961426f78205b30203020363132203739325d0a20202f537472756374506172656e747320300a20202f506172656e742031203020520a20202f436f6e74656e7473203135203020520a3e3e0a656e646f626a0a0a31352030206f626a0a3c3c0a20202f4c656e677468203133320a20202f46696c746572202f466c6174654465636f64650a3e3e0a73747265616d0a789c55cbbb0ac2401005d0fe7ec52db5303b63769226a4c8a35048216e672ccc42ba0435ff0f222c88d5a98ebb3e1f2bab0aa41bda5347415db3e95abca0140a0f4af33ed35ccc585a917935635ce0a2306e106e714513200c6fb859a8ca30fff697b0e0b61b456414d1e43199277dd29245b2fc73dadf19cee8032ee887f603a7a02a7b0a656e6473747265616d0a656e646f626a0a0a31362030206f626a0a3c3c0a20202f43726561746f722028547970737420302e31342e32290a20202f4d6f64446174652028443a32303237303130323132343031335a290a20202f4372656174696f6e446174652028443a32303237303130323132343031335a290a3e3e0a656e646f626a0a0a31372030206f626a0a3c3c0a20202f4c656e677468203939360a20202f54797065202f4d657461646174610a20202f53756274797065202f584d4c0a3e3e0a73747265616d0a3c3f787061636b657420626567696e3d22efbbbf222069643d2257354d304d7043656869487a7265537a4e54637a6b633964223f3e3c783a786d706d65746120786d6c6e733a783d2261646f62653a6e733a6d6574612f2220783a786d70746b3d22786d702d777269746572223e3c7264663a52444620786d6c6e733a7264663d22687474703a2f2f7777772e77332e6f72672f313939392f30322f32322d7264662d73796e7461782d6e7323223e3c7264663a4465736372697074696f6e207264663a61626f75743d222220786d6c6e733a64633d22687474703a2f2f7075726c2e6f72672f64632f656c656d656e74732f312e312f222020786d6c6e733a786d703d22687474703a2f2f6e732e61646f62652e636f6d2f7861702f312e302f222020786d6c6e733a786d704d4d3d22687474703a2f2f6e732e61646f62652e636f6d2f7861702f312e302f6d6d2f222020786d6c6e733a786d705450673d22687474703a2f2f6e732e61646f62652e636f6d2f7861702f312e302f742f70672f222020786d6c6e733a7064663d22687474703a2f2f6e732e61646f62652e636f6d2f7064662f312e332f22203e3c786d703a43726561746f72546f6f6c3e547970737420302e31342e323c2f786d703a43726561746f72546f6f6c3e3c64633a6c616e67756167653e3c7264663a4261673e3c7264663a6c693e656e3c2f7264663a6c693e3c2f7264663a4261673e3c2f64633a6c616e67756167653e3c786d703a4d6f64696679446174653e323032372d30312d30325431323a34303a31332b30303a30303c2f786d703a4d6f64696679446174653e3c786d703a437265617465446174653e323032372d30312d30325431323a34303a31332b30303a30303c2f786d703a437265617465446174653e3c786d705450673a4e50616765733e313c2f786d705450673a4e50616765733e3c64633a666f726d61743e6170706c69636174696f6e2f7064663c2f64633a666f726d61743e3c786d704d4d3a496e7374616e636549443e53707a457356692f4e544c6731793863574c49346f413d3d3c2f786d704d4d3a496e7374616e636549443e3c786d704d4d3a446f63756d656e7449443e53707a457356692f4e544c6731793863574c49346f413d3d3c2f786d704d4d3a446f63756d656e7449443e3c786d704d4d3a52656e646974696f6e436c6173733e70726f6f663c2f786d704d4d3a52656e646974696f6e436c6173733e3c7064663a50444656657273696f6e3e312e373c2f7064663a50444656657273696f6e3e3c2f7264663a4465736372697074696f6e3e3c2f7264663a5244463e3c2f783a786d706d6574613e3c3f787061636b657420656e643d2272223f3e0a656e6473747265616d0a656e646f626a0a0a31382030206f626a0a3c3c0a20202f54797065202f436174616c6f670a20202f50616765732031203020520a20202f4d65746164617461203137203020520a20202f4c616e672028656e290a20202f53747275637454726565526f6f742032203020520a20202f4d61726b496e666f203c3c0a202020202f4d61726b656420747275650a202020202f53757370656374732066616c73650a20203e3e0a20202f566965776572507265666572656e636573203c3c0a202020202f446972656374696f6e202f4c32520a20203e3e0a3e3e0a656e646f626a0a0a787265660a302031390a3030303030303030303020363535333520660d0a30303030303030303136203030303030206e0d0a30303030303030303831203030303030206e0d0a30303030303030333037203030303030206e0d0a30303030303030333331203030303030206e0d0a30303030303030343132203030303030206e0d0a30303030303030343935203030303030206e0d0a30303030303030363735203030303030206e0d0a30303030303030393635203030303030206e0d0a30303030303031303531203030303030206e0d0a30303030303031323939203030303030206e0d0a30303030303032303936203030303030206e0d0a30303030303033333037203030303030206e0d0a30303030303033333433203030303030206e0d0a30303030303033373031203030303030206e0d0a30303030303033393630203030303030206e0d0a30303030303034313730203030303030206e0d0a30303030303034323836203030303030206e0d0a30303030303035333731203030303030206e0d0a747261696c65720a3c3c0a20202f53697a652031390a20202f526f6f74203138203020520a20202f496e666f203136203020520a20202f4944205b2853707a457356692f4e544c6731793863574c49346f413d3d29202853707a457356692f4e544c6731793863574c49346f413d3d295d0a3e3e0a7374617274787265660a353538380a2525454f46', 612, 792, 1, '2027-01-02 12:40:14.102+00', NULL);


INSERT INTO public.letter_templates VALUES
	('01a2d66a-3364-7000-8000-02f88bcb3e6a', '01a2d66a-2b57-7000-8000-01679e4bc9e1', 'Renewal', 'Dear {{ name }},

Renew by {{ renews | date: "%A %-d %B %Y" }} (you wrote {{ renews }}).

Twice {{ amount }} is {{ amount | times: 2 }}, and one more is {{ amount | plus: 1 }}.

{% if amount > 100 %}Large.{% else %}Small.{% endif %}
{% if member == "TRUE" %}Member.{% elsif member == "FALSE" %}Not a member.{% endif %}
{% if member %}Answered {{ member }}.{% else %}No answer.{% endif %}
{% if renews == "2027-03-05" %}First to renew.{% endif %}

Code {{ code | default: "none" }}, balance {{ balance | default: "none" }}, discount {{ discount | default: "none" }}.

![](image:01a2d66a-3332-7000-8000-02dd7ce8391e "50mm")', 'us-letter', '{"city": "Burlington", "name": "Example Books", "state": "VT", "company": null, "country": "US", "postalCode": "05401", "addressLine1": "900 Main St", "addressLine2": null}', false, false, 'marketing', '01a2d66a-3416-7000-8000-0234ae771d42', '{01a2d66a-3332-7000-8000-02dd7ce8391e}', '{name,renews,amount,member,code,balance,discount}', '2027-01-02 12:40:13.924+00', '2027-01-02 12:40:13.924+00'),
	('01a2d66a-3478-7000-8000-030c2900e8d6', '01a2d66a-2b57-7000-8000-01679e4bc9e1', 'Letter', 'Dear {{ name }},

{% if false %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% pagebreak %}{% endif %}', 'us-letter', '{"city": "Burlington", "name": "Example Books", "state": "VT", "company": null, "country": "US", "postalCode": "05401", "addressLine1": "900 Main St", "addressLine2": null}', false, false, 'marketing', NULL, '{}', '{name}', '2027-01-02 12:40:14.2+00', '2027-01-02 12:40:14.2+00');


INSERT INTO public.letters VALUES
	('01a2d66a-34a8-720d-b68d-f232b4000000', '01a2d66a-349b-7000-8000-029ca59654b9', '01a2d66a-34a7-71eb-81bd-346709000000', '01a2d66a-34a4-7000-8000-03c65f78a53d', '{"city": "Burlington", "name": "Reader 1", "state": "VT", "fields": {}, "company": null, "country": "US", "postalCode": "05401", "addressLine1": "1 Main St", "addressLine2": null}', '811024f6-b94d-4810-b7db-ec8d2af9760b', '2770f998-ac73-77c4-3987-7d2eb466da13', NULL, NULL, NULL, 0, 0, 0, NULL, NULL),
	('01a2d66a-34a8-720d-b68d-f232b4000001', '01a2d66a-349b-7000-8000-029ca59654b9', '01a2d66a-34a7-71eb-81bd-346709000000', '01a2d66a-34a4-7000-8000-0400981254c1', '{"city": "Burlington", "name": "Reader 2", "state": "VT", "fields": {}, "company": null, "country": "US", "postalCode": "05401", "addressLine1": "2 Main St", "addressLine2": null}', '1244d1f1-770e-72cc-0fa1-ef8f5fac9dae', '19c8c556-cbcb-9815-cd43-d886841abe0a', NULL, NULL, NULL, 0, 0, 0, NULL, NULL),
	('01a2d66a-34a8-720d-b68d-f232b4000002', '01a2d66a-349b-7000-8000-029ca59654b9', '01a2d66a-34a7-71eb-81bd-346709000000', '01a2d66a-34a4-7000-8000-089bf2e5d07c', '{"city": "Burlington", "name": "Reader 3", "state": "VT", "fields": {}, "company": null, "country": "US", "postalCode": "05401", "addressLine1": "3 Main St", "addressLine2": null}', '2970a712-bb3f-78d2-61ce-99a944677ed9', 'd51258b6-0d65-fc58-de8f-08b8e2fa958f', NULL, NULL, NULL, 0, 0, 0, NULL, NULL),
	('01a2d66a-34a8-720d-b68d-f232b4000003', '01a2d66a-349b-7000-8000-029ca59654b9', '01a2d66a-34a7-71eb-81bd-346709000000', '01a2d66a-34a4-7000-8000-0f530a48538d', '{"city": "Burlington", "name": "Reader 4", "state": "VT", "fields": {}, "company": null, "country": "US", "postalCode": "05401", "addressLine1": "4 Main St", "addressLine2": null}', '7c599452-cf74-93ea-f71f-98a52ccea2cb', 'f0784fdc-746c-de06-9c00-147cf818d30c', NULL, NULL, NULL, 0, 0, 0, NULL, NULL),
	('01a2d66a-34a8-720d-b68d-f232b4000004', '01a2d66a-349b-7000-8000-029ca59654b9', '01a2d66a-34a7-71eb-81bd-346709000000', '01a2d66a-34a4-7000-8000-11d142120b6a', '{"city": "Burlington", "name": "Reader 5", "state": "VT", "fields": {}, "company": null, "country": "US", "postalCode": "05401", "addressLine1": "5 Main St", "addressLine2": null}', '7327a5c4-8d2c-7fa1-9996-67bb3ec37c2f', '85e94358-d980-20a9-a676-b07cf4fc0af2', NULL, NULL, NULL, 0, 0, 0, NULL, NULL),
	('01a2d66a-34a8-720d-b68d-f232b4000005', '01a2d66a-349b-7000-8000-029ca59654b9', '01a2d66a-34a7-71eb-81bd-346709000001', '01a2d66a-34a4-7000-8000-17c66f8df5c5', '{"city": "Burlington", "name": "Reader 6", "state": "VT", "fields": {}, "company": null, "country": "US", "postalCode": "05401", "addressLine1": "6 Main St", "addressLine2": null}', 'ae564eea-3898-4f9b-dd16-d4a466809859', '4c062037-5922-4202-e6ca-a35ad1bd800a', NULL, NULL, NULL, 0, 0, 0, NULL, NULL),
	('01a2d66a-34a8-720d-b68d-f232b4000006', '01a2d66a-349b-7000-8000-029ca59654b9', '01a2d66a-34a7-71eb-81bd-346709000001', '01a2d66a-34a4-7000-8000-18201777e87d', '{"city": "Burlington", "name": "Reader 7", "state": "VT", "fields": {}, "company": null, "country": "US", "postalCode": "05401", "addressLine1": "7 Main St", "addressLine2": null}', 'e1fdfa4d-27c6-bbd5-bc3b-845970044082', '1e9e6036-f2d7-867b-f9af-7120a3e1c46e', NULL, NULL, NULL, 0, 0, 0, NULL, NULL),
	('01a2d66a-34a8-720d-b68d-f232b4000007', '01a2d66a-349b-7000-8000-029ca59654b9', '01a2d66a-34a7-71eb-81bd-346709000001', '01a2d66a-34a4-7000-8000-1ef6855fb60d', '{"city": "Burlington", "name": "Reader 8", "state": "VT", "fields": {}, "company": null, "country": "US", "postalCode": "05401", "addressLine1": "8 Main St", "addressLine2": null}', '41b0ebc5-4e34-ea10-30ca-a45b6cd3e0b2', '250976ec-441c-41cb-9d3e-1e0ca65507d3', NULL, NULL, NULL, 0, 0, 0, NULL, NULL),
	('01a2d66a-433c-718f-8e3a-d35bc5000000', '01a2d66a-432d-7000-8000-0222fc15ecbf', '01a2d66a-433c-718f-8e3a-cf59c9000000', '01a2d66a-3445-7000-8000-01fd3ba2358d', '{"city": "Norwich", "name": "Zoë Adams", "state": "VT", "fields": {"code": "007", "amount": "1200.50", "member": "TRUE", "renews": "2027-03-05"}, "company": null, "country": "US", "postalCode": "05055", "addressLine1": "1 Main St", "addressLine2": null}', '4df78352-bcd4-df5c-27f3-d158ca1d70f8', '662b0333-8c22-6429-2e20-ecae6eb7d7c3', NULL, NULL, NULL, 0, 0, 0, NULL, NULL),
	('01a2d66a-433c-718f-8e3a-d35bc5000001', '01a2d66a-432d-7000-8000-0222fc15ecbf', '01a2d66a-433c-718f-8e3a-cf59c9000000', '01a2d66a-3445-7000-8000-062f45618cb7', '{"city": "Norwich", "name": "Bob Brown", "state": "VT", "fields": {"code": "1e3", "amount": "80", "member": "FALSE", "renews": "March 6, 2027"}, "company": null, "country": "US", "postalCode": "05055", "addressLine1": "2 Main St", "addressLine2": null}', '0b56c170-d530-2396-c172-b1227e62a78e', '9e9060c1-56d3-15b7-3f47-51b57d38838e', NULL, NULL, NULL, 0, 0, 0, NULL, NULL),
	('01a2d66a-433c-718f-8e3a-d35bc5000002', '01a2d66a-432d-7000-8000-0222fc15ecbf', '01a2d66a-433c-718f-8e3a-cf59c9000000', '01a2d66a-3445-7000-8000-08c6a13f9aa4', '{"city": "Norwich", "name": "Cy Clark", "state": "VT", "fields": {"amount": "-4.5", "renews": "3/7/2027"}, "company": null, "country": "US", "postalCode": "05055", "addressLine1": "3 Main St", "addressLine2": null}', '2e234ad8-b648-09cb-07a5-1830cd678eba', '74a85e7f-6f7c-af3d-9564-8ad937c53353', NULL, NULL, NULL, 0, 0, 0, NULL, NULL),
	('01a2d66a-433c-718f-8e3a-d35bc5000003', '01a2d66a-432d-7000-8000-0222fc15ecbf', '01a2d66a-433c-718f-8e3a-cf59c9000000', '01a2d66a-3445-7000-8000-0fa553fa3333', '{"city": "Norwich", "name": "Di Davis", "state": "VT", "fields": {"amount": "5", "member": "TRUE", "renews": "2027-03-09"}, "company": null, "country": "US", "postalCode": "05055", "addressLine1": "4 Main Street Apt 2", "addressLine2": null}', '08280a02-46a3-91a0-65c1-c04862f9d168', '65dcd25b-7bc1-cec0-b3c3-1c8f21318e96', NULL, NULL, NULL, 0, 0, 0, NULL, NULL),
	('01a2d66a-433c-718f-8e3a-d35bc5000004', '01a2d66a-432d-7000-8000-0222fc15ecbf', '01a2d66a-433c-718f-8e3a-cf59c9000000', '01a2d66a-3445-7000-8000-11990f259f63', '{"city": "Norwich", "name": "Ed Evans", "state": "VT", "fields": {"amount": "6", "member": "FALSE", "renews": "2027-03-10"}, "company": null, "country": "US", "postalCode": "05055", "addressLine1": "5 Main St", "addressLine2": null}', 'a582da1b-f20e-8746-3535-9dd71a0f425a', 'd2a7f416-8839-a9b6-7a41-d582b9b8a05b', NULL, NULL, NULL, 0, 0, 0, NULL, NULL),
	('01a2d66a-4359-7244-be2c-1b7c03000000', '01a2d66a-434f-7000-8000-0167baa00b6c', '01a2d66a-4359-7244-be2c-16e540000000', '01a2d66a-3471-7000-8000-026bced86183', '{"city": "Norwich", "name": "Flo Fox", "state": "VT", "fields": {"amount": "1250.5", "member": "TRUE", "renews": "March 5, 2027", "balance": "$1,250.50", "discount": "15%"}, "company": null, "country": "US", "postalCode": "05055", "addressLine1": "6 Main St", "addressLine2": null}', '9c467046-c0b6-c45d-d55d-c00010beb28e', '40d11782-8d78-df1c-7f60-d95af526f1e0', NULL, NULL, NULL, 0, 0, 0, NULL, NULL),
	('01a2d66a-4359-7244-be2c-1b7c03000001', '01a2d66a-434f-7000-8000-0167baa00b6c', '01a2d66a-4359-7244-be2c-16e540000000', '01a2d66a-3471-7000-8000-06ac5b81e7fa', '{"city": "Norwich", "name": "Gus Gray", "state": "VT", "fields": {"amount": "20", "member": "FALSE", "renews": "3/6/2027", "balance": "$0.00", "discount": "5%"}, "company": null, "country": "US", "postalCode": "05055", "addressLine1": "7 Main St", "addressLine2": null}', '1f80e444-63d3-9493-6944-173a1e20ff41', 'eae23dae-6774-9b97-6392-18fc9d231f6e', NULL, NULL, NULL, 0, 0, 0, NULL, NULL);


INSERT INTO public.lists VALUES
	('01a2d66a-3427-7000-8000-020e8fdae8bf', '01a2d66a-2b57-7000-8000-01679e4bc9e1', 'members.csv', 5, '2027-01-02 12:40:14.119+00', '2027-01-02 12:40:14.129544+00'),
	('01a2d66a-3452-7000-8000-010a7d50872c', '01a2d66a-2b57-7000-8000-01679e4bc9e1', 'members.xlsx', 2, '2027-01-02 12:40:14.162+00', '2027-01-02 12:40:14.169111+00'),
	('01a2d66a-34a2-7000-8000-02b13d090b66', '01a2d66a-2b57-7000-8000-01679e4bc9e1', 'halfPrinted', 8, '2027-01-02 12:40:14.242+00', '2027-01-02 12:40:14.240752+00');


INSERT INTO public.migrations VALUES
	(1, 1798761600000, 'Accounts1798761600000'),
	(2, 1798761600100, 'Idempotency1798761600100'),
	(3, 1798761600200, 'Emails1798761600200'),
	(4, 1798761601000, 'Recipients1798761601000'),
	(5, 1798761602000, 'LetterTemplates1798761602000'),
	(6, 1798761603000, 'Campaigns1798761603000'),
	(7, 1798761604000, 'EmailTemplates1798761604000'),
	(8, 1798761605000, 'Webhooks1798761605000'),
	(9, 1798761605100, 'Domains1798761605100'),
	(10, 1798761605200, 'Suppressions1798761605200'),
	(11, 1798761606000, 'Console1798761606000'),
	(12, 1798761607000, 'Retention1798761607000');


INSERT INTO public.qr_codes VALUES
	('01a2d66a-34ae-7000-8000-004d9cc555b8', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-349b-7000-8000-029ca59654b9', 'https://example.test/offer', '43juZN0aMIg6JNVUmE5zIdfkABm71zIAwN79fX7HRZk=', true, 0, '2027-01-02 12:40:14.240752+00', '2027-01-02 12:40:14.240752+00');


INSERT INTO public.quota_usage VALUES
	('01a2d66a-2b57-7000-8000-01679e4bc9e1', '2027-01-02', 15, 1000);


INSERT INTO public.recipients VALUES
	('01a2d66a-3445-7000-8000-01fd3ba2358d', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-3427-7000-8000-020e8fdae8bf', 'Zoë Adams', NULL, '1 Main St', NULL, 'Norwich', 'VT', '05055', 'US', '{"code": "007", "amount": "1200.50", "member": "TRUE", "renews": "2027-03-05"}', '662b0333-8c22-6429-2e20-ecae6eb7d7c3', '4df78352-bcd4-df5c-27f3-d158ca1d70f8', '2027-01-02 12:40:14.129544+00', '2027-01-02 12:40:14.129544+00'),
	('01a2d66a-3445-7000-8000-062f45618cb7', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-3427-7000-8000-020e8fdae8bf', 'Bob Brown', NULL, '2 Main St', NULL, 'Norwich', 'VT', '05055', 'US', '{"code": "1e3", "amount": "80", "member": "FALSE", "renews": "March 6, 2027"}', '9e9060c1-56d3-15b7-3f47-51b57d38838e', '0b56c170-d530-2396-c172-b1227e62a78e', '2027-01-02 12:40:14.129544+00', '2027-01-02 12:40:14.129544+00'),
	('01a2d66a-3445-7000-8000-08c6a13f9aa4', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-3427-7000-8000-020e8fdae8bf', 'Cy Clark', NULL, '3 Main St', NULL, 'Norwich', 'VT', '05055', 'US', '{"amount": "-4.5", "renews": "3/7/2027"}', '74a85e7f-6f7c-af3d-9564-8ad937c53353', '2e234ad8-b648-09cb-07a5-1830cd678eba', '2027-01-02 12:40:14.129544+00', '2027-01-02 12:40:14.129544+00'),
	('01a2d66a-3445-7000-8000-0fa553fa3333', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-3427-7000-8000-020e8fdae8bf', 'Di Davis', NULL, '4 Main Street Apt 2', NULL, 'Norwich', 'VT', '05055', 'US', '{"amount": "5", "member": "TRUE", "renews": "2027-03-09"}', '65dcd25b-7bc1-cec0-b3c3-1c8f21318e96', '08280a02-46a3-91a0-65c1-c04862f9d168', '2027-01-02 12:40:14.129544+00', '2027-01-02 12:40:14.129544+00'),
	('01a2d66a-3445-7000-8000-11990f259f63', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-3427-7000-8000-020e8fdae8bf', 'Ed Evans', NULL, '5 Main St', NULL, 'Norwich', 'VT', '05055', 'US', '{"amount": "6", "member": "FALSE", "renews": "2027-03-10"}', 'd2a7f416-8839-a9b6-7a41-d582b9b8a05b', 'a582da1b-f20e-8746-3535-9dd71a0f425a', '2027-01-02 12:40:14.129544+00', '2027-01-02 12:40:14.129544+00'),
	('01a2d66a-3471-7000-8000-026bced86183', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-3452-7000-8000-010a7d50872c', 'Flo Fox', NULL, '6 Main St', NULL, 'Norwich', 'VT', '05055', 'US', '{"amount": "1250.5", "member": "TRUE", "renews": "March 5, 2027", "balance": "$1,250.50", "discount": "15%"}', '40d11782-8d78-df1c-7f60-d95af526f1e0', '9c467046-c0b6-c45d-d55d-c00010beb28e', '2027-01-02 12:40:14.169111+00', '2027-01-02 12:40:14.169111+00'),
	('01a2d66a-3471-7000-8000-06ac5b81e7fa', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-3452-7000-8000-010a7d50872c', 'Gus Gray', NULL, '7 Main St', NULL, 'Norwich', 'VT', '05055', 'US', '{"amount": "20", "member": "FALSE", "renews": "3/6/2027", "balance": "$0.00", "discount": "5%"}', 'eae23dae-6774-9b97-6392-18fc9d231f6e', '1f80e444-63d3-9493-6944-173a1e20ff41', '2027-01-02 12:40:14.169111+00', '2027-01-02 12:40:14.169111+00'),
	('01a2d66a-34a4-7000-8000-03c65f78a53d', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-34a2-7000-8000-02b13d090b66', 'Reader 1', NULL, '1 Main St', NULL, 'Burlington', 'VT', '05401', 'US', '{}', '2770f998-ac73-77c4-3987-7d2eb466da13', '811024f6-b94d-4810-b7db-ec8d2af9760b', '2027-01-02 12:40:14.240752+00', '2027-01-02 12:40:14.240752+00'),
	('01a2d66a-34a4-7000-8000-0400981254c1', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-34a2-7000-8000-02b13d090b66', 'Reader 2', NULL, '2 Main St', NULL, 'Burlington', 'VT', '05401', 'US', '{}', '19c8c556-cbcb-9815-cd43-d886841abe0a', '1244d1f1-770e-72cc-0fa1-ef8f5fac9dae', '2027-01-02 12:40:14.240752+00', '2027-01-02 12:40:14.240752+00'),
	('01a2d66a-34a4-7000-8000-089bf2e5d07c', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-34a2-7000-8000-02b13d090b66', 'Reader 3', NULL, '3 Main St', NULL, 'Burlington', 'VT', '05401', 'US', '{}', 'd51258b6-0d65-fc58-de8f-08b8e2fa958f', '2970a712-bb3f-78d2-61ce-99a944677ed9', '2027-01-02 12:40:14.240752+00', '2027-01-02 12:40:14.240752+00'),
	('01a2d66a-34a4-7000-8000-0f530a48538d', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-34a2-7000-8000-02b13d090b66', 'Reader 4', NULL, '4 Main St', NULL, 'Burlington', 'VT', '05401', 'US', '{}', 'f0784fdc-746c-de06-9c00-147cf818d30c', '7c599452-cf74-93ea-f71f-98a52ccea2cb', '2027-01-02 12:40:14.240752+00', '2027-01-02 12:40:14.240752+00'),
	('01a2d66a-34a4-7000-8000-11d142120b6a', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-34a2-7000-8000-02b13d090b66', 'Reader 5', NULL, '5 Main St', NULL, 'Burlington', 'VT', '05401', 'US', '{}', '85e94358-d980-20a9-a676-b07cf4fc0af2', '7327a5c4-8d2c-7fa1-9996-67bb3ec37c2f', '2027-01-02 12:40:14.240752+00', '2027-01-02 12:40:14.240752+00'),
	('01a2d66a-34a4-7000-8000-17c66f8df5c5', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-34a2-7000-8000-02b13d090b66', 'Reader 6', NULL, '6 Main St', NULL, 'Burlington', 'VT', '05401', 'US', '{}', '4c062037-5922-4202-e6ca-a35ad1bd800a', 'ae564eea-3898-4f9b-dd16-d4a466809859', '2027-01-02 12:40:14.240752+00', '2027-01-02 12:40:14.240752+00'),
	('01a2d66a-34a4-7000-8000-18201777e87d', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-34a2-7000-8000-02b13d090b66', 'Reader 7', NULL, '7 Main St', NULL, 'Burlington', 'VT', '05401', 'US', '{}', '1e9e6036-f2d7-867b-f9af-7120a3e1c46e', 'e1fdfa4d-27c6-bbd5-bc3b-845970044082', '2027-01-02 12:40:14.240752+00', '2027-01-02 12:40:14.240752+00'),
	('01a2d66a-34a4-7000-8000-1ef6855fb60d', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '01a2d66a-34a2-7000-8000-02b13d090b66', 'Reader 8', NULL, '8 Main St', NULL, 'Burlington', 'VT', '05401', 'US', '{}', '250976ec-441c-41cb-9d3e-1e0ca65507d3', '41b0ebc5-4e34-ea10-30ca-a45b6cd3e0b2', '2027-01-02 12:40:14.240752+00', '2027-01-02 12:40:14.240752+00');


INSERT INTO public.rejected_rows VALUES
	('01a2d66a-3433-7000-8000-030de9261f90', 5, 'addressLine1 is missing', '["No Street", "", "Norwich", "VT", "05055", "2027-03-08", "1", "TRUE", "=1+1"]');


INSERT INTO public.retention_cursor VALUES
	(true, '00000000-0000-0000-0000-000000000000');


INSERT INTO public.suppressions VALUES
	('01a2d66a-3197-7000-8000-03bab559c2f7', '01a2d66a-2b57-7000-8000-01679e4bc9e1', 'suppressed@example.net', 'manual', NULL, '2027-01-02 12:40:13.463038+00'),
	('01a2d66a-3fe6-7000-8000-0242ec334eea', '01a2d66a-2b57-7000-8000-01679e4bc9e1', 'bounced@example.net', 'bounce', '01a2d66a-3fcd-7000-8000-003742b2faf2', '2027-01-02 12:40:17.123326+00');


INSERT INTO public.tallies VALUES
	('email.failed', '2027-01-02 12:00:00+00', 2),
	('email.sent', '2027-01-02 12:00:00+00', 1),
	('email.unknown', '2027-01-02 12:00:00+00', 1),
	('letter.failed', '2027-01-02 12:00:00+00', 0),
	('letter.sent', '2027-01-02 12:00:00+00', 5),
	('print.sent', '2027-01-02 12:00:00+00', 1),
	('webhook.sent', '2027-01-02 12:00:00+00', 2);


INSERT INTO public.webhook_attempts VALUES
	('01a2d66a-3fb7-7000-8000-032034b5b779', '01a2d66a-3fad-7000-8000-0379cbe65235', 200, 'OK', '2027-01-02 12:40:17.079+00'),
	('01a2d66a-3fee-7000-8000-030d49af5242', '01a2d66a-3fe8-7000-8000-00694bb37114', 200, 'OK', '2027-01-02 12:40:17.134+00'),
	('01a2d66a-404d-7000-8000-01143e628e58', '01a2d66a-4047-7000-8000-00a3a139d58f', 503, 'Down', '2027-01-02 12:40:17.229+00'),
	('01a2d66a-40da-7000-8000-019b9c038236', '01a2d66a-40d5-7000-8000-028d2614f6ae', 503, 'Down', '2027-01-02 12:40:17.37+00');


INSERT INTO public.webhook_events VALUES
	('01a2d66a-3fad-7000-8000-0379cbe65235', '01a2d66a-2b95-7000-8000-02368eb285c5', 'email.sent', '{"type":"email.sent","created_at":"2027-01-02T12:40:17.069Z","data":{"email_id":"01a2d66a-3f0a-7000-8000-021623536bb1","message_id":"<01a2d66a-3f0a-7000-8000-021623536bb1@example.test>","created_at":"2027-01-02T12:40:16.909Z","from":"Shop <shop@example.test>","to":["sent@example.net"],"subject":"sent","tags":{"order":"1234"}}}', '2027-01-02 12:40:17.065559+00'),
	('01a2d66a-3fe8-7000-8000-00694bb37114', '01a2d66a-2b95-7000-8000-02368eb285c5', 'email.bounced', '{"type":"email.bounced","created_at":"2027-01-02T12:40:17.128Z","data":{"email_id":"01a2d66a-3fcd-7000-8000-003742b2faf2","message_id":"<01a2d66a-3fcd-7000-8000-003742b2faf2@example.test>","created_at":"2027-01-02T12:40:17.102Z","from":"Shop <shop@example.test>","to":["bounced@example.net"],"subject":"bounced","tags":{},"bounce":{"type":"Permanent","subType":"NoEmail","message":"550 No such user","diagnosticCode":["smtp; 550 No such user"]}}}', '2027-01-02 12:40:17.123326+00'),
	('01a2d66a-4047-7000-8000-00a3a139d58f', '01a2d66a-2b95-7000-8000-02368eb285c5', 'email.unknown', '{"type":"email.unknown","created_at":"2027-01-02T12:40:17.223Z","data":{"email_id":"01a2d66a-4033-7000-8000-03d7e74b6a1d","message_id":"<01a2d66a-4033-7000-8000-03d7e74b6a1d@example.test>","created_at":"2027-01-02T12:40:17.204Z","from":"Shop <shop@example.test>","to":["unknown@example.net"],"subject":"unknown","tags":{},"unknown":{"attempt":1,"message":"The relay had the whole message and gave no answer: Connection closed unexpectedly"}}}', '2027-01-02 12:40:17.221806+00'),
	('01a2d66a-40d5-7000-8000-028d2614f6ae', '01a2d66a-2b95-7000-8000-02368eb285c5', 'email.sent', '{"type":"email.sent","created_at":"2027-01-02T12:40:17.365Z","data":{"email_id":"01a2d66a-405d-7000-8000-02a57af8a8b5","message_id":"<01a2d66a-405d-7000-8000-02a57af8a8b5@example.test>","created_at":"2027-01-02T12:40:17.246Z","from":"Shop <shop@example.test>","to":["not-deferred@example.net"],"subject":"deferred","tags":{}}}', '2027-01-02 12:40:17.363335+00');


INSERT INTO public.webhooks VALUES
	('01a2d66a-2b95-7000-8000-02368eb285c5', '01a2d66a-2b57-7000-8000-01679e4bc9e1', '<webhook endpoint>', '{email.sent,email.bounced,email.unknown,campaign.completed}', 'enabled', 'whsec_3Zxw9T7zUVenoXRsn8s+LU2rumbYhOW6EFPhCVu2Sec=', NULL, NULL, '2027-01-02 12:40:11.929683+00');


INSERT INTO public.workers VALUES
	('6c166fde-f682-4a80-b708-5c76eb7c7207', 'email', NULL, '2027-01-02 12:40:16.373888+00'),
	('6c166fde-f682-4a80-b708-5c76eb7c7207', 'print', NULL, '2027-01-02 12:40:16.376177+00'),
	('6c166fde-f682-4a80-b708-5c76eb7c7207', 'webhook', NULL, '2027-01-02 12:40:16.38381+00');


SELECT pg_catalog.setval('public.migrations_id_seq', 12, true);


ALTER TABLE ONLY public.migrations
    ADD CONSTRAINT "PK_8c82d7f526340ab734260ea46be" PRIMARY KEY (id);


ALTER TABLE ONLY public.accounts
    ADD CONSTRAINT accounts_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.admin_guesses
    ADD CONSTRAINT admin_guesses_pkey PRIMARY KEY (source);


ALTER TABLE ONLY public.admin_secret
    ADD CONSTRAINT admin_secret_pkey PRIMARY KEY (only_row);


ALTER TABLE ONLY public.api_keys
    ADD CONSTRAINT api_keys_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.api_keys
    ADD CONSTRAINT api_keys_token_hash_key UNIQUE (token_hash);


ALTER TABLE ONLY public.batches
    ADD CONSTRAINT batches_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.campaigns
    ADD CONSTRAINT campaigns_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.carrier_notes
    ADD CONSTRAINT carrier_notes_pkey PRIMARY KEY (name);


ALTER TABLE ONLY public.do_not_mail
    ADD CONSTRAINT do_not_mail_account_id_match_key_key UNIQUE (account_id, match_key);


ALTER TABLE ONLY public.do_not_mail
    ADD CONSTRAINT do_not_mail_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.domains
    ADD CONSTRAINT domains_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.draft_lists
    ADD CONSTRAINT draft_lists_pkey PRIMARY KEY (list_id);


ALTER TABLE ONLY public.email_attachments
    ADD CONSTRAINT email_attachments_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.email_templates
    ADD CONSTRAINT email_template_alias UNIQUE (account_id, alias);


ALTER TABLE ONLY public.email_templates
    ADD CONSTRAINT email_templates_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.emails
    ADD CONSTRAINT emails_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.handovers
    ADD CONSTRAINT handovers_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.idempotency_keys
    ADD CONSTRAINT idempotency_keys_pkey PRIMARY KEY (key, account_id, route);


ALTER TABLE ONLY public.imports
    ADD CONSTRAINT imports_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.letter_assets
    ADD CONSTRAINT letter_assets_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.letter_templates
    ADD CONSTRAINT letter_templates_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.letters
    ADD CONSTRAINT letters_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.lists
    ADD CONSTRAINT lists_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.domains
    ADD CONSTRAINT one_name_per_account UNIQUE (account_id, name);


ALTER TABLE ONLY public.paused_channels
    ADD CONSTRAINT paused_channels_pkey PRIMARY KEY (channel);


ALTER TABLE ONLY public.pending_removals
    ADD CONSTRAINT pending_removals_pkey PRIMARY KEY (email_id);


ALTER TABLE ONLY public.qr_codes
    ADD CONSTRAINT qr_codes_campaign_id_key UNIQUE (campaign_id);


ALTER TABLE ONLY public.qr_codes
    ADD CONSTRAINT qr_codes_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.quota_usage
    ADD CONSTRAINT quota_usage_pkey PRIMARY KEY (account_id, day);


ALTER TABLE ONLY public.rate_buckets
    ADD CONSTRAINT rate_buckets_pkey PRIMARY KEY (account_id);


ALTER TABLE ONLY public.recipients
    ADD CONSTRAINT recipients_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.rejected_rows
    ADD CONSTRAINT rejected_rows_pkey PRIMARY KEY (import_id, number);


ALTER TABLE ONLY public.replays
    ADD CONSTRAINT replays_pkey PRIMARY KEY (request_id, mismatch);


ALTER TABLE ONLY public.retention_cursor
    ADD CONSTRAINT retention_cursor_pkey PRIMARY KEY (only_row);


ALTER TABLE ONLY public.suppressions
    ADD CONSTRAINT suppressions_account_id_email_key UNIQUE (account_id, email);


ALTER TABLE ONLY public.suppressions
    ADD CONSTRAINT suppressions_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.tallies
    ADD CONSTRAINT tallies_pkey PRIMARY KEY (name, hour);


ALTER TABLE ONLY public.webhook_attempts
    ADD CONSTRAINT webhook_attempts_pkey PRIMARY KEY (event_id, id);


ALTER TABLE ONLY public.webhook_events
    ADD CONSTRAINT webhook_events_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.webhooks
    ADD CONSTRAINT webhooks_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.workers
    ADD CONSTRAINT workers_pkey PRIMARY KEY (id, channel);


CREATE INDEX api_keys_of_account ON public.api_keys USING btree (account_id, id);


CREATE INDEX batches_of_campaign ON public.batches USING btree (campaign_id, id);


CREATE INDEX batches_with_content ON public.batches USING btree (id) WHERE (content_removed_at IS NULL);


CREATE INDEX campaigns_of_account ON public.campaigns USING btree (account_id, id);


CREATE INDEX do_not_mail_of_account ON public.do_not_mail USING btree (account_id, id);


CREATE INDEX domains_pending ON public.domains USING btree (next_check_at) WHERE (status = 'pending'::text);


CREATE INDEX email_attachments_of_email ON public.email_attachments USING btree (email_id, id);


CREATE INDEX email_templates_of_account ON public.email_templates USING btree (account_id, id);


CREATE INDEX emails_of_account ON public.emails USING btree (account_id, id);


CREATE INDEX emails_to_first ON public.emails USING btree (lower(envelope_to[1]) COLLATE "C", id);


CREATE INDEX emails_to_others ON public.emails USING gin (public.lower_each(envelope_to[2:])) WHERE (cardinality(envelope_to) > 1);


CREATE INDEX handovers_expiring ON public.handovers USING btree (channel, expires_at) WHERE ((state = 'queued'::text) AND (expires_at IS NOT NULL));


CREATE INDEX handovers_leased ON public.handovers USING btree (channel, lease_until) WHERE (lease_until IS NOT NULL);


CREATE INDEX handovers_queued ON public.handovers USING btree (channel, lane, due_at) WHERE (state = 'queued'::text);


CREATE INDEX handovers_troubled ON public.handovers USING btree (state, channel, id) WHERE (state = ANY (ARRAY['unknown'::text, 'failed'::text]));


CREATE INDEX idempotency_keys_expiry ON public.idempotency_keys USING btree (expires_at) WHERE (expires_at IS NOT NULL);


CREATE INDEX idempotency_keys_lasting ON public.idempotency_keys USING btree ((resource_ids[1])) WHERE (expires_at IS NULL);


CREATE INDEX imports_of_list ON public.imports USING btree (list_id, id);


CREATE INDEX letter_assets_of_account ON public.letter_assets USING btree (account_id, kind, id);


CREATE INDEX letter_templates_of_account ON public.letter_templates USING btree (account_id, id);


CREATE INDEX letters_of_batch ON public.letters USING btree (batch_id, id);


CREATE INDEX letters_of_campaign ON public.letters USING btree (campaign_id, id);


CREATE INDEX letters_scanned ON public.letters USING btree (campaign_id, id) WHERE (scans > 0);


CREATE INDEX lists_of_account ON public.lists USING btree (account_id, id);


CREATE UNIQUE INDEX one_owner_per_name ON public.domains USING btree (name) WHERE (status = 'verified'::text);


CREATE INDEX pending_removals_due ON public.pending_removals USING btree (check_at);


CREATE INDEX qr_codes_of_account ON public.qr_codes USING btree (account_id, id);


CREATE INDEX recipients_by_key ON public.recipients USING btree (list_id, address_key, person_key);


CREATE INDEX recipients_of_account ON public.recipients USING btree (account_id, id);


CREATE INDEX recipients_of_list ON public.recipients USING btree (list_id, id);


CREATE INDEX suppressions_of_account ON public.suppressions USING btree (account_id, id);


CREATE INDEX webhook_events_by_age ON public.webhook_events USING btree (created_at);


CREATE INDEX webhook_events_of_webhook ON public.webhook_events USING btree (webhook_id, id);


CREATE INDEX webhooks_of_account ON public.webhooks USING btree (account_id, id);


ALTER TABLE ONLY public.api_keys
    ADD CONSTRAINT api_keys_account_id_fkey FOREIGN KEY (account_id) REFERENCES public.accounts(id);


ALTER TABLE ONLY public.batches
    ADD CONSTRAINT batches_campaign_id_fkey FOREIGN KEY (campaign_id) REFERENCES public.campaigns(id);


ALTER TABLE ONLY public.batches
    ADD CONSTRAINT batches_id_fkey FOREIGN KEY (id) REFERENCES public.handovers(id) DEFERRABLE INITIALLY DEFERRED;


ALTER TABLE ONLY public.campaigns
    ADD CONSTRAINT campaigns_account_id_fkey FOREIGN KEY (account_id) REFERENCES public.accounts(id);


ALTER TABLE ONLY public.domains
    ADD CONSTRAINT domains_account_id_fkey FOREIGN KEY (account_id) REFERENCES public.accounts(id);


ALTER TABLE ONLY public.draft_lists
    ADD CONSTRAINT draft_lists_list_id_fkey FOREIGN KEY (list_id) REFERENCES public.lists(id) ON DELETE CASCADE;


ALTER TABLE ONLY public.email_attachments
    ADD CONSTRAINT email_attachments_email_id_fkey FOREIGN KEY (email_id) REFERENCES public.emails(id);


ALTER TABLE ONLY public.email_templates
    ADD CONSTRAINT email_templates_account_id_fkey FOREIGN KEY (account_id) REFERENCES public.accounts(id);


ALTER TABLE ONLY public.imports
    ADD CONSTRAINT imports_list_id_fkey FOREIGN KEY (list_id) REFERENCES public.lists(id) ON DELETE CASCADE;


ALTER TABLE ONLY public.letter_assets
    ADD CONSTRAINT letter_assets_account_id_fkey FOREIGN KEY (account_id) REFERENCES public.accounts(id);


ALTER TABLE ONLY public.letter_templates
    ADD CONSTRAINT letter_templates_account_id_fkey FOREIGN KEY (account_id) REFERENCES public.accounts(id);


ALTER TABLE ONLY public.letter_templates
    ADD CONSTRAINT letter_templates_letterhead_id_fkey FOREIGN KEY (letterhead_id) REFERENCES public.letter_assets(id);


ALTER TABLE ONLY public.lists
    ADD CONSTRAINT lists_account_id_fkey FOREIGN KEY (account_id) REFERENCES public.accounts(id);


ALTER TABLE ONLY public.qr_codes
    ADD CONSTRAINT qr_codes_campaign_id_fkey FOREIGN KEY (campaign_id) REFERENCES public.campaigns(id);


ALTER TABLE ONLY public.recipients
    ADD CONSTRAINT recipients_list_id_fkey FOREIGN KEY (list_id) REFERENCES public.lists(id) ON DELETE CASCADE;


ALTER TABLE ONLY public.rejected_rows
    ADD CONSTRAINT rejected_rows_import_id_fkey FOREIGN KEY (import_id) REFERENCES public.imports(id) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED;


ALTER TABLE ONLY public.suppressions
    ADD CONSTRAINT suppressions_account_id_fkey FOREIGN KEY (account_id) REFERENCES public.accounts(id);


ALTER TABLE ONLY public.webhook_attempts
    ADD CONSTRAINT webhook_attempts_event_id_fkey FOREIGN KEY (event_id) REFERENCES public.webhook_events(id) ON DELETE CASCADE;


ALTER TABLE ONLY public.webhooks
    ADD CONSTRAINT webhooks_account_id_fkey FOREIGN KEY (account_id) REFERENCES public.accounts(id);
