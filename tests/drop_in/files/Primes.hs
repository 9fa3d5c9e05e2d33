import Data.List (foldl')

primes :: [Int]
primes = 2 : filter isPrime [3, 5 ..]
  where
    isPrime n = all (\p -> n `mod` p /= 0) (takeWhile (\p -> p * p <= n) primes)

main :: IO ()
main = print (primes !! 999, foldl' (+) 0 (take 1000 primes), mean)
  where
    mean = sum (map fromIntegral (take 8 primes) ++ [23]) / 8 :: Double
