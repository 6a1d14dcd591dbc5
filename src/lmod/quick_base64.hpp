#pragma once

namespace blocksmith::lmod {

/// Lua to run before Lmod, as LUA_INIT. Each call of Lmod decodes and encodes its table of loaded modules bit by bit,
/// which is half of its time with 25 modules and grows with their square. This gives it the same base64 by arithmetic.
/// The digits are learnt from Lmod's functions, which stay unless they agree with ours on a sample.
/// Its decoder garbles some bytes outside ASCII. Ours does not, so loads in several calls give what one call gives.
constexpr const char* quick_base64 = R"lua(
local byte, char, floor, plain_require = string.byte, string.char, math.floor, require

local function bytes_of(a, b, c, d)
  return char(a * 4 + floor(b / 16), b % 16 * 16 + floor(c / 4), c % 4 * 64 + d)
end

local function remembered(convert)
  return setmetatable({}, {__index = function(known, group)
    known[group] = convert(group)
    return known[group]
  end})
end

local function speed_up(base64)
  local own_encode, own_decode = base64.encode64, base64.decode64
  local sample, digit, value = "", {}, {}
  for n = 0, 60, 4 do sample = sample .. bytes_of(n, n + 1, n + 2, n + 3) end
  local digits = own_encode(sample)
  for n = 0, 63 do digit[n], value[byte(digits, n + 1)] = digits:sub(n + 1, n + 1), n end

  local encoded_groups = remembered(function(group)
    local a, b, c = byte(group, 1, 3)
    return digit[floor(a / 4)] .. digit[a % 4 * 16 + floor(b / 16)] ..
           digit[b % 16 * 4 + floor(c / 64)] .. digit[c % 64]
  end)
  local decoded_groups = remembered(function(group)
    local a, b, c, d = byte(group, 1, 4)
    return bytes_of(value[a], value[b], value[c], value[d])
  end)
  local no_digit = "[^" .. digits:gsub("%W", "%%%0") .. "]"

  -- Lmod's own functions take the last group, with its padding, and anything malformed.
  local function encode(text)
    local whole = #text - #text % 3
    return text:sub(1, whole):gsub("...", encoded_groups) .. own_encode(text:sub(whole + 1))
  end
  local function decode(text)
    local whole = floor(((text:find(no_digit) or #text + 1) - 1) / 4) * 4
    return text:sub(1, whole):gsub("....", decoded_groups) .. own_decode(text:sub(whole + 1))
  end

  sample = sample .. "\n"
  local encoded = own_encode(sample)
  if encode(sample) == encoded and decode(encoded) == sample then base64.encode64, base64.decode64 = encode, decode end
end

function require(name)
  if name ~= "base64" then return plain_require(name) end
  require = plain_require
  local base64 = require(name)
  pcall(speed_up, base64)
  pcall(function() require("posix").setenv("LUA_INIT", nil) end) -- modulefiles must not see it
  return base64
end
)lua";

}  // namespace blocksmith::lmod
