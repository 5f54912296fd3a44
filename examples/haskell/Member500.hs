-- | Is a secret word among 500 encrypted words?
module Member500 where

import Clash.Prelude

topEntity :: Vec 500 (Unsigned 32) -> Unsigned 32 -> Bool
topEntity database query = any (== query) database
