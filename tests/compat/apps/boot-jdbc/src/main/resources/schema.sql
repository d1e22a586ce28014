create table note (id int auto_increment primary key, text varchar(10));
insert into note (text) values ('first');
