! Solves a linear system with LAPACK, and fails if the answer is wrong.
program solve
  implicit none
  double precision :: a(2, 2) = reshape([2, 1, 1, 3], [2, 2]), b(2) = [4, 7]
  integer :: pivots(2), info

  call dgesv(2, 1, a, 2, pivots, b, 2, info)
  if (info /= 0 .or. maxval(abs(b - [1, 2])) > 1d-12) error stop 'wrong solution'
  print *, b
end program
