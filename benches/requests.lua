-- A wrk script. It posts each line of a file in turn, and prints its totals as JSON.
-- With a second argument, it puts a word that was never sent before into each request.
local bodies, requests, sent, new_words = {}, {}, 0, false
local threads = {}
statuses = {}

function setup(thread)
  table.insert(threads, thread)
end

function init(args)
  wrk.method, wrk.headers["Content-Type"], new_words = "POST", "application/json", args[2]
  for line in io.lines(args[1]) do
    table.insert(bodies, line)
    table.insert(requests, wrk.format(nil, nil, nil, line))
  end
end

function request()
  sent = sent + 1
  local index = sent % #bodies + 1
  if not new_words then
    return requests[index]
  end
  local word = (new_words .. sent):gsub("%d", function(digit) return string.char(97 + digit) end)
  return wrk.format(nil, nil, nil, (bodies[index]:gsub('"}$', " " .. word .. '"}')))
end

function response(status)
  statuses[status] = (statuses[status] or 0) + 1
end

function done(summary, latency)
  local counts, errors = {}, summary.errors
  for status, count in pairs(threads[1]:get("statuses")) do
    table.insert(counts, string.format('"%d": %d', status, count))
  end
  io.write(string.format(
    '{"statuses": {%s}, "failures": %d, "seconds": %f, "median_ms": %f, "p99_ms": %f, "worst_ms": %f}\n',
    table.concat(counts, ", "), errors.connect + errors.read + errors.write + errors.timeout,
    summary.duration / 1e6, latency:percentile(50) / 1e3, latency:percentile(99) / 1e3, latency.max / 1e3))
end
