! Writes a compressed variable into squares.nc, and reads it again.
program compressed_netcdf
    use netcdf
    implicit none
    integer :: file, axis, variable, squares(3)

    call must(nf90_create("squares.nc", nf90_netcdf4, file))
    call must(nf90_def_dim(file, "n", 3, axis))
    call must(nf90_def_var(file, "squares", nf90_int, [axis], variable, deflate_level=1))
    call must(nf90_put_var(file, variable, [1, 4, 9]))
    call must(nf90_close(file))
    call must(nf90_open("squares.nc", nf90_nowrite, file))
    call must(nf90_get_var(file, variable, squares))
    if (any(squares /= [1, 4, 9])) error stop "other numbers came back"
contains
    subroutine must(status)
        integer, intent(in) :: status
        if (status /= nf90_noerr) error stop nf90_strerror(status)
    end subroutine
end program
