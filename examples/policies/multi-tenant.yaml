# For a service that runs agents for many customers. It sets attrs.tenant and
# attrs.plan on every call, and each tenant's budgets hold across its sessions.
version: 1
extends: []

vars:
  hourly_changes: {free: 20, pro: 200}
  hourly_emails: 5

defs:
  has_tenant: "'tenant' in attrs && attrs.tenant != ''"
  # A plan that is missing or unknown gets the smallest budget.
  budget: "vars.hourly_changes['plan' in attrs && attrs.plan in vars.hourly_changes ? attrs.plan : 'free']"

# Any other tool is persistent.
tools:
  - id: lookups
    when: call.tool.glob('search_*', 'get_*')
    effect: read_only

guards:
  - id: tenant-required
    when: "!defs.has_tenant"
    action: deny
    message: The call names no tenant.

  - id: own-data-only
    when: defs.has_tenant && !(call.arg('tenant') in ['', attrs.tenant])
    action: deny
    message: That record belongs to another customer.

counters:
  - id: hourly-changes
    per: 1h
    key: attrs.tenant
    when: defs.has_tenant && call.persistent
    tiers:
      - id: spent
        when: count > defs.budget
        action: deny
        message: "The plan allows {{defs.budget}} changes an hour."
      - id: nearly
        when: count * 10 > defs.budget * 8
        message: "{{count}} of this hour's {{defs.budget}} changes are used."

  - id: hourly-emails
    per: 1h
    key: attrs.tenant
    when: defs.has_tenant && call.tool == 'send_email'
    tiers:
      - id: many
        when: count > vars.hourly_emails
        action: ask
        message: "This would be email {{count}} within an hour."
