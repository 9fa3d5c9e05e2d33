! Array expressions, derived types, complex numbers and formatted output.
module plates
  implicit none
  type plate
    real(8), allocatable :: heat(:, :)
  contains
    procedure :: relax
  end type
contains
  subroutine relax(self, steps)
    class(plate), intent(inout) :: self
    integer, intent(in) :: steps
    integer :: step, n
    n = size(self%heat, 1)
    do step = 1, steps
      self%heat(2:n-1, 2:n-1) = (self%heat(1:n-2, 2:n-1) + self%heat(3:n, 2:n-1) &
        + self%heat(2:n-1, 1:n-2) + self%heat(2:n-1, 3:n)) / 4
    end do
  end subroutine
end module

program heat
  use plates
  implicit none
  type(plate) :: p
  complex(8) :: z
  integer :: i
  character(len=:), allocatable :: label
  allocate(p%heat(30, 30), source=0d0)
  p%heat(1, :) = [(sin(i / 10d0), i = 1, 30)]
  call p%relax(200)
  z = cmplx(sum(p%heat), maxval(matmul(p%heat, p%heat)), 8)
  label = 'warm' // repeat('!', count(p%heat(5, :) > 0.6d0))
  print '(a, 3f12.5, 2i4)', label, sqrt(z) / z**3 * 1d5, abs(z), maxloc(p%heat(2:, :))
  print *, popcnt(2_8**40 - 3), modulo(-17, 5), nint(p%heat(10, 10) * 1000)
end program
