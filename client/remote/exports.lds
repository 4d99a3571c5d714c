{
  global: fk20_transport;
  local: *;
};
