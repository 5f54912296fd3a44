// Returns its arguments, which have every kind of port.
#table = {kind = "rows"}
#item = {kind = "text", capacity = 4}
#day = {kind = "date"}
#price = {kind = "fixed", fraction = 2}
#tier = {kind = "enum", name = "Tier", names = ["GOLD", "BASIC"], codes = [1, 2], values = ["g", "b"]}
#weight = {kind = "float"}
#tag = {kind = "bytes", capacity = 2}

func.func @sales(
    %n: i8 {scytale.name = "len(t)", scytale.path = ["t"], scytale.encoding = #table},
    %items: tensor<3x5xi8> {secret.secret, scytale.path = ["t", unit, "item"], scytale.records = ["Sale"], scytale.encoding = #item},
    %days: tensor<3xi24> {secret.secret, scytale.path = ["t", unit, "day"], scytale.records = ["Sale"], scytale.encoding = #day},
    %prices: tensor<3xi8> {secret.secret, scytale.path = ["t", unit, "price"], scytale.records = ["Sale"], scytale.encoding = #price},
    %tiers: tensor<3xi2> {secret.secret, scytale.path = ["t", unit, "tier"], scytale.records = ["Sale"], scytale.encoding = #tier},
    %weight: i16 {secret.secret, scytale.encoding = #weight},
    %tag: tensor<3xi8> {scytale.encoding = #tag}) -> (
    i8 {scytale.path = ["result0"], scytale.encoding = #table},
    tensor<3x5xi8> {scytale.path = ["result0", unit, "item"], scytale.records = ["Sale"], scytale.encoding = #item},
    tensor<3xi24> {scytale.path = ["result0", unit, "day"], scytale.records = ["Sale"], scytale.encoding = #day},
    tensor<3xi8> {scytale.path = ["result0", unit, "price"], scytale.records = ["Sale"], scytale.encoding = #price},
    tensor<3xi2> {scytale.path = ["result0", unit, "tier"], scytale.records = ["Sale"], scytale.encoding = #tier},
    i16 {scytale.encoding = #weight},
    tensor<3xi8> {scytale.encoding = #tag}) {
  return %n, %items, %days, %prices, %tiers, %weight, %tag
      : i8, tensor<3x5xi8>, tensor<3xi24>, tensor<3xi8>, tensor<3xi2>, i16, tensor<3xi8>
}
