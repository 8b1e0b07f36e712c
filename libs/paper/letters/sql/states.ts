// Fragments over letters l, batches b and handovers h.

export const IS_LIVE = `h.state IN ('queued', 'claimed', 'handing_over')`;

/** The status of those letters of a batch that have none of their own. */
export const BATCH_STATUS = `CASE h.state WHEN 'queued' THEN 'pending'
  WHEN 'claimed' THEN 'processing' WHEN 'handing_over' THEN 'processing' ELSE h.state END`;

export const BATCH_ERROR = `CASE WHEN h.state IN ('failed', 'unknown') THEN h.detail END`;

/** One index lookup for each batch. With a plain join the planner may scan every channel's rows. */
export const WITH_HANDOVER = `CROSS JOIN LATERAL (SELECT * FROM handovers WHERE id = b.id OFFSET 0) h`;
